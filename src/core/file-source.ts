import { closeSync, openSync, readSync } from "node:fs";
import { open } from "node:fs/promises";
import type { ByteSource } from "./storage";

const CHUNK_BYTES = 256 * 1024;

export type ByteRange = { start: number; size: number };

/** A file's start is mostly read soon after it was written, and then costs less than a trip to the thread pool. */
const SHORT_READ_BYTES = 64 * 1024;

function readAtOnce(path: string, position: number, length: number): Uint8Array {
  const bytes = new Uint8Array(length);
  const descriptor = openSync(path, "r");
  try {
    return bytes.subarray(0, readSync(descriptor, bytes, 0, length, position));
  } finally {
    closeSync(descriptor);
  }
}

/** The `size` bytes of a file that begin at `start`. */
export function fileSource(path: string, size: number, start = 0): ByteSource {
  return {
    size,
    async read(offset, length) {
      const end = Math.min(size, offset + length);
      if (offset === 0 && end <= SHORT_READ_BYTES) return readAtOnce(path, start, end);
      return Bun.file(path)
        .slice(start + offset, start + end)
        .bytes();
    },
    async *stream() {
      await using file = await open(path);
      for (let offset = 0; offset < size; ) {
        const buffer = Buffer.allocUnsafe(Math.min(CHUNK_BYTES, size - offset));
        const { bytesRead } = await file.read(buffer, 0, buffer.length, start + offset);
        if (bytesRead === 0) throw new Error("The file is shorter than its record says.");
        offset += bytesRead;
        yield buffer.subarray(0, bytesRead);
      }
    },
  };
}
