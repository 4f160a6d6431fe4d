import type { FormatId } from "../../catalog/formats";
import type { ByteSource } from "../../core/storage";

const BLOCK_BYTES = 64 * 1024;
const MAX_READS = 24;

/** A file under inspection. */
export type Probe = {
  size: number;
  head: Buffer;
  /** Comes back short at the end of the file, and empty once the allowance of reads is spent. */
  read(offset: number, length: number): Promise<Buffer>;
  /** The declared format, or else the filename's, if it is one of these. For what the bytes leave open. */
  claimed(...among: FormatId[]): FormatId | undefined;
};

/** Each read of the source may be a request to S3, so reads are rounded up, remembered and counted. */
export async function openProbe(source: ByteSource, claims: (FormatId | undefined)[]): Promise<Probe> {
  const blocks: { start: number; bytes: Buffer }[] = [];

  async function read(offset: number, length: number): Promise<Buffer> {
    const end = Math.min(offset + length, source.size);
    if (offset < 0 || offset >= end) return Buffer.alloc(0);
    let block = blocks.find(({ start, bytes }) => start <= offset && end <= start + bytes.length);
    if (!block) {
      if (blocks.length >= MAX_READS) return Buffer.alloc(0);
      const bytes = await source.read(offset, Math.min(Math.max(length, BLOCK_BYTES), source.size - offset));
      block = { start: offset, bytes: Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length) };
      blocks.push(block);
    }
    return block.bytes.subarray(offset - block.start, end - block.start);
  }

  return {
    size: source.size,
    head: await read(0, BLOCK_BYTES),
    read,
    claimed: (...among) => claims.find((id) => id !== undefined && among.includes(id)),
  };
}

/** Whether the bytes at `offset` spell `mark`, one character to a byte. */
export function hasMark(bytes: Buffer, mark: string, offset = 0): boolean {
  return bytes.toString("latin1", offset, offset + mark.length) === mark;
}
