import { DeleteObjectCommand, ListObjectVersionsCommand, type S3Client } from "@aws-sdk/client-s3";
import type { Removal } from "../core/storage";
import { type IdleTimeout, isRefusal, nullOn } from "./s3-client";
import type { S3Object } from "./s3-transfer";

/** On a versioned bucket a plain delete only hides the bytes behind a marker, so the versions are deleted after it. */
export async function deleteWithVersions(client: S3Client, object: S3Object, timeout: IdleTimeout): Promise<Removal> {
  const deleted = await nullOn(client.send(new DeleteObjectCommand(object), timeout.options), "NoSuchKey");
  if (!deleted?.DeleteMarker && !deleted?.VersionId) return "erased";
  try {
    for (const VersionId of await versionsOf(client, object, timeout)) {
      timeout.restart();
      const command = new DeleteObjectCommand({ ...object, VersionId });
      await nullOn(client.send(command, timeout.options), "NoSuchKey", "NoSuchVersion");
    }
    return "erased";
  } catch (error) {
    if (isRefusal(error)) return "hidden";
    throw error;
  }
}

/** The markers come last: without them, a version that cannot be deleted would be readable again. */
async function versionsOf(client: S3Client, { Bucket, Key }: S3Object, timeout: IdleTimeout): Promise<string[]> {
  const versions = [];
  const markers = [];
  let position: { KeyMarker?: string; VersionIdMarker?: string } | null = {};
  while (position) {
    timeout.restart();
    const list: ListObjectVersionsCommand = new ListObjectVersionsCommand({ Bucket, Prefix: Key, ...position });
    const page = await client.send(list, timeout.options);
    versions.push(...(page.Versions ?? []));
    markers.push(...(page.DeleteMarkers ?? []));
    position = page.IsTruncated ? { KeyMarker: page.NextKeyMarker, VersionIdMarker: page.NextVersionIdMarker } : null;
  }
  // An object from before versioning was switched on has the version "null".
  return [...versions, ...markers].filter((entry) => entry.Key === Key).map((entry) => entry.VersionId ?? "null");
}
