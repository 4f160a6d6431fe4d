import { closeSync, fstatSync, openSync, readSync } from "node:fs";

/** Reads a part of a file or buffer, or gives undefined if that part is not all there. */
export type ReadAt = (offset: number, length: number) => Buffer | undefined;

export const asBuffer = (bytes: Uint8Array): Buffer => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);

export function readerOf(bytes: Uint8Array): ReadAt {
  const buffer = asBuffer(bytes);
  return (offset, length) => (offset + length <= buffer.length ? buffer.subarray(offset, offset + length) : undefined);
}

export function withFileReader<Result>(path: string, use: (read: ReadAt) => Result): Result {
  const file = openSync(path, "r");
  try {
    const { size } = fstatSync(file);
    return use((offset, length) => {
      if (offset + length > size) return undefined;
      const buffer = Buffer.alloc(length);
      readSync(file, buffer, 0, length, offset);
      return buffer;
    });
  } finally {
    closeSync(file);
  }
}
