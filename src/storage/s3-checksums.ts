import {
  AbortMultipartUploadCommand,
  CreateMultipartUploadCommand,
  type S3Client,
  UploadPartCommand,
} from "@aws-sdk/client-s3";
import { messageOf } from "../core/errors";
import { type IdleTimeout, isRefusal } from "./s3-client";
import type { S3Object } from "./s3-transfer";

/**
 * Amazon wants a checksum of every upload to a bucket with a default Object Lock retention, and MinIO does not.
 * So the store is asked, with a part that has none. That needs no further rights, and leaves nothing to be locked.
 */
export async function demandsChecksums(client: S3Client, object: S3Object, { options }: IdleTimeout): Promise<boolean> {
  const { UploadId } = await client.send(new CreateMultipartUploadCommand(object), options);
  const part = new UploadPartCommand({ ...object, UploadId, PartNumber: 1, Body: new Uint8Array(1) });
  // Some stores take a signed body for a checksum, but the body of a presigned PUT is never signed.
  part.middlewareStack.add(
    (next) => (args) => {
      (args.request as { headers: Record<string, string> }).headers["x-amz-content-sha256"] = "UNSIGNED-PAYLOAD";
      return next(args);
    },
    { step: "build" },
  );
  try {
    await client.send(part, options);
    return false;
  } catch (error) {
    if (isRefusal(error)) return /content-?md5|checksum/i.test(messageOf(error));
    throw error;
  } finally {
    await client.send(new AbortMultipartUploadCommand({ ...object, UploadId }), options).catch(() => {});
  }
}
