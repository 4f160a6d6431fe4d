import { closeSync, linkSync, openSync } from "node:fs";
import { ConvertdError, errnoOf } from "../core/errors";
import { writeChunk } from "../core/file-writes";
import { SECOND_MS } from "../core/units";
import { type DiskFolder, removeFile, removeName, sizeOf } from "./disk-folder";
import { startWriting } from "./disk-write-ahead";
import type { Grant } from "./signed-url";

export async function receiveUpload(
  folder: DiskFolder,
  grant: Grant,
  request: Request,
  stallSeconds: number,
): Promise<void> {
  checkHeaders(grant, request.headers);
  const body = bodyOf(request, stallSeconds);
  if ((await sizeOf(folder.reservationOf(grant.object))) === null) throw usedUp();
  const partial = folder.newPartial();
  try {
    await save(body, partial, grant.size, startWriting);
    await publish(folder, grant.object, partial);
  } catch (error) {
    await removeFile(partial);
    throw error;
  }
  removeName(partial);
}

export function checkHeaders(grant: Grant, headers: Headers): void {
  const plain = (mime: string): string => mime.toLowerCase().replace(/\s/g, "");
  if (plain(headers.get("content-type") ?? "") !== plain(grant.mime)) {
    throw new ConvertdError("invalid_signature", `The URL is signed for the header "Content-Type: ${grant.mime}".`);
  }
  const length = headers.get("content-length");
  if (length !== null && Number(length) !== grant.size) throw wrongSize(grant.size, length);
}

export async function* bodyOf(request: Request, stallSeconds: number): AsyncGenerator<Uint8Array> {
  const reader = request.body?.getReader();
  while (reader) {
    let stalled = false;
    const timer = setTimeout(() => {
      stalled = true;
      reader.cancel().catch(() => {});
    }, stallSeconds * SECOND_MS);
    const next = await reader.read().catch(() => null);
    clearTimeout(timer);
    if (stalled)
      throw new ConvertdError("invalid_request", `No bytes came for ${stallSeconds} s. Send the file again.`);
    if (!next) throw new ConvertdError("invalid_request", "The upload was cut off. Send the file again.");
    if (next.done) return;
    yield next.value;
  }
}

/** `whenWhole` is given the file while it is still open. */
export async function save(
  body: AsyncIterable<Uint8Array>,
  path: string,
  size: number,
  whenWhole?: (descriptor: number) => void,
): Promise<void> {
  const descriptor = openSync(path, "wx");
  let received = 0;
  try {
    for await (const chunk of body) {
      received += chunk.length;
      if (received > size) throw wrongSize(size, "more");
      await writeChunk(descriptor, chunk, size);
    }
    if (received < size) throw wrongSize(size, String(received));
    whenWhole?.(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** A link never replaces a file, so the first complete PUT wins and its bytes cannot change. */
async function publish(folder: DiskFolder, object: string, partial: string): Promise<void> {
  const path = folder.pathOf(object);
  const reservation = folder.reservationOf(object);
  try {
    linkSync(partial, path);
  } catch (error) {
    throw errnoOf(error) === "EEXIST" ? usedUp() : error;
  }
  if (removeName(reservation)) return;
  // The upload was removed while these bytes were arriving.
  await removeFile(path);
  throw usedUp();
}

function wrongSize(size: number, sent: string): ConvertdError {
  return new ConvertdError(
    "invalid_signature",
    `The URL is signed for exactly ${size} bytes, but the PUT has ${sent}.`,
  );
}

export function usedUp(): ConvertdError {
  return new ConvertdError("invalid_signature", "The upload URL has been used or withdrawn. Ask for a new one.");
}
