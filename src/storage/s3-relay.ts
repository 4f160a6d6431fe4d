// A presigned URL cannot hold the checksum of bytes that do not exist yet. Where the store demands one, the upload URL
// leads to convertd, which takes the file, computes its checksum and passes it on as the same part of the same upload.

import { randomUUID } from "node:crypto";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { ListPartsCommand, type S3Client, UploadPartCommand } from "@aws-sdk/client-s3";
import { ConvertdError } from "../core/errors";
import type { UrlRequest } from "../core/storage";
import { removeFile } from "./disk-folder";
import { bodyOf, checkHeaders, save, usedUp } from "./disk-upload";
import { diskFailure } from "./failures";
import { nullOn, type WithTimeout } from "./s3-client";
import { type Multipart, sendSlice } from "./s3-transfer";
import { type Grant, signUrl, verifyUrl } from "./signed-url";

export type Relay = {
  /** Signs the URLs. All nodes of a cluster have the same. */
  secret: Uint8Array;
  /** Holds a file while it passes through. */
  folder: string;
};

const STALL_SECONDS = 60;

export function relayUrl({ secret }: Relay, upload: Multipart, request: UrlRequest & { size: number }): string {
  const object = Buffer.from(JSON.stringify(upload)).toString("hex");
  const grant: Grant = { method: "PUT", object, mime: request.mime.toWellFormed(), size: request.size, filename: "" };
  return signUrl(secret, grant, request.baseUrl, request.expiresInSeconds);
}

export async function relayUpload(
  { secret, folder }: Relay,
  client: S3Client,
  withTimeout: WithTimeout,
  request: Request,
): Promise<Response> {
  if (request.method !== "PUT") throw new ConvertdError("invalid_request", "An upload URL takes only PUT.");
  const grant = verifyUrl(secret, "PUT", request.url);
  checkHeaders(grant, request.headers);
  const upload: Multipart = JSON.parse(Buffer.from(grant.object, "hex").toString());
  const isOpen = await withTimeout(({ options }) =>
    nullOn(client.send(new ListPartsCommand(upload), options), "NoSuchUpload"),
  );
  if (!isOpen) throw usedUp();

  const path = join(folder, `relay-${randomUUID()}`);
  try {
    await mkdir(folder, { recursive: true });
    await save(bodyOf(request, STALL_SECONDS), path, grant.size);
    const stored = await withTimeout((timeout) =>
      sendSlice({ path, start: 0, length: grant.size, withChecksum: true }, timeout, (body) => {
        const part = new UploadPartCommand({ ...upload, PartNumber: 1, ...body });
        return nullOn(client.send(part, timeout.options), "NoSuchUpload");
      }),
    );
    if (!stored) throw usedUp();
    return new Response(null);
  } catch (error) {
    throw diskFailure(error);
  } finally {
    await removeFile(path);
  }
}
