import { open } from "node:fs/promises";
import type { ByteSource } from "./storage";

const CHUNK_BYTES = 256 * 1024;

export type ByteRange = { start: number; size: number };

/** The `size` bytes of a file that begin at `start`. */
export function fileSource(path: string, size: number, start = 0): ByteSource {
  return {
    size,
    read: (offset, length) =>
      Bun.file(path)
        .slice(start + offset, start + Math.min(size, offset + length))
        .bytes(),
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
