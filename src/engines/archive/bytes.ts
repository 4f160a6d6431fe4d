import { createReadStream } from "node:fs";
import { open, stat } from "node:fs/promises";
import { type Bytes, corrupt } from "./entry";

const CHUNK_BYTES = 256 * 1024;

export type ByteReader = {
  /** The next `length` bytes. Throws if there are fewer. */
  stream(length: number): Bytes;
  take(length: number): Promise<Buffer>;
  skip(length: number): Promise<void>;
  /** All that is left. */
  rest(): Bytes;
  close(): Promise<void>;
};

export function byteReader(source: Bytes): ByteReader {
  const chunks = source[Symbol.asyncIterator]();
  let held: Uint8Array = new Uint8Array();
  async function* stream(length: number): Bytes {
    for (let left = length; left > 0; ) {
      if (held.length === 0) {
        const next = await chunks.next();
        if (next.done && length === Infinity) return;
        if (next.done) throw corrupt("it ends too early");
        held = next.value;
      }
      const part = held.subarray(0, Math.min(left, held.length));
      held = held.subarray(part.length);
      left -= part.length;
      yield part;
    }
  }
  return {
    stream,
    take: async (length) => Buffer.concat(await Array.fromAsync(stream(length))),
    skip: (length) => drain(stream(length)),
    rest: () => stream(Infinity),
    close: async () => void (await chunks.return?.()),
  };
}

export async function drain(source: Bytes): Promise<void> {
  for await (const _ of source);
}

export async function* fileRange(path: string, start: number, length: number): Bytes {
  if (length > 0) yield* createReadStream(path, { start, end: start + length - 1, highWaterMark: CHUNK_BYTES });
}

/** Throws if the file has fewer bytes. */
export function readRange(path: string, start: number, length: number): Promise<Buffer> {
  return byteReader(fileRange(path, start, length)).take(length);
}

export async function* fileBytes(path: string, progress: (fraction: number) => void): Bytes {
  const { size } = await stat(path);
  let done = 0;
  for await (const chunk of fileRange(path, 0, size)) {
    yield chunk;
    done += chunk.length;
    progress(done / size);
  }
}

/** Joins small pieces, so that a header does not cost a system call. */
export async function* batched(source: Bytes): Bytes {
  let parts: Uint8Array[] = [];
  let size = 0;
  for await (const part of source) {
    parts.push(part);
    size += part.length;
    if (size < CHUNK_BYTES) continue;
    yield parts.length === 1 ? part : Buffer.concat(parts);
    parts = [];
    size = 0;
  }
  if (size > 0) yield Buffer.concat(parts);
}

/** Refuses a path that exists, so it never writes through a link. */
export async function save(path: string, source: Bytes): Promise<void> {
  const file = await open(path, "wx");
  try {
    for await (const chunk of batched(source)) {
      for (let at = 0; at < chunk.length; ) at += (await file.write(chunk, at)).bytesWritten;
    }
  } finally {
    await file.close();
  }
}

/** Passes bytes on, and gives `check` their running total first. */
export async function* counted(source: Bytes, check: (total: number) => void): Bytes {
  let total = 0;
  for await (const chunk of source) {
    total += chunk.length;
    check(total);
    yield chunk;
  }
}
