import { write, writeSync } from "node:fs";
import { promisify } from "node:util";
import { MB } from "./units";

/** Copying this much into the kernel's cache costs less than the trips to the thread pool would. */
export const SMALL_FILE_BYTES = MB;

/** Appends a chunk. `fileBytes` is the file's size as far as it is known: a large one is written off this thread. */
export async function writeChunk(descriptor: number, chunk: Uint8Array, fileBytes: number): Promise<void> {
  for (let written = 0; written < chunk.length; ) {
    if (fileBytes <= SMALL_FILE_BYTES) written += writeSync(descriptor, chunk, written);
    else written += (await promisify(write)(descriptor, chunk, written)).bytesWritten;
  }
}
