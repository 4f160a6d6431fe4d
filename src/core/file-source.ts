import { open } from "node:fs/promises";
import type { ByteSource } from "./storage";

const CHUNK_BYTES = 256 * 1024;

export function fileSource(path: string, size: number): ByteSource {
  return {
    size,
    read: (offset, length) =>
      Bun.file(path)
        .slice(offset, offset + length)
        .bytes(),
    async *stream() {
      await using file = await open(path);
      for (let offset = 0; offset < size; ) {
        const buffer = Buffer.allocUnsafe(Math.min(CHUNK_BYTES, size - offset));
        const { bytesRead } = await file.read(buffer, 0, buffer.length, offset);
        if (bytesRead === 0) throw new Error("The file is shorter than its record says.");
        offset += bytesRead;
        yield buffer.subarray(0, bytesRead);
      }
    },
  };
}
