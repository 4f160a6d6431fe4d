import type { FormatId } from "../../catalog/formats";
import type { ByteSource } from "../../core/storage";
import { MB } from "../../core/units";

const BLOCK_BYTES = 64 * 1024;
const MAX_READS = 24;
const MAX_TOTAL_BYTES = 10 * MB;

export type Block = { start: number; bytes: Buffer };

/** A file under inspection. */
export type Probe = {
  size: number;
  /** The first 64 kB. */
  head: Buffer;
  /** The formats that the declared type and the file's name stand for, in that order. */
  claims: readonly FormatId[];
  /** Everything that has been read from the source so far. */
  blocks: readonly Block[];
  /** Comes back short at the end of the file, and empty once the allowance of reads or bytes is spent. */
  read(offset: number, length: number): Promise<Buffer>;
  /** The first claim that is one of these formats. It settles what the bytes leave open. */
  claimed(...among: FormatId[]): FormatId | undefined;
};

/** Each read of the source may be a request to S3, so reads are rounded up, remembered and counted. */
export async function openProbe(
  source: Pick<ByteSource, "size" | "read">,
  claims: readonly FormatId[],
  alreadyRead: readonly Block[] = [],
): Promise<Probe> {
  const blocks = [...alreadyRead];

  async function readBlock(start: number, leastLength: number): Promise<Block | undefined> {
    const length = Math.min(Math.max(leastLength, BLOCK_BYTES), source.size - start);
    const totalBytes = blocks.reduce((sum, { bytes }) => sum + bytes.length, length);
    if (blocks.length >= MAX_READS || totalBytes > MAX_TOTAL_BYTES) return undefined;
    const bytes = await source.read(start, length);
    const block = { start, bytes: Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length) };
    blocks.push(block);
    return block;
  }

  async function read(offset: number, length: number): Promise<Buffer> {
    const end = Math.min(offset + length, source.size);
    if (offset < 0 || offset >= end) return Buffer.alloc(0);
    const known = blocks.find(({ start, bytes }) => start <= offset && end <= start + bytes.length);
    const block = known ?? (await readBlock(offset, length));
    return block ? block.bytes.subarray(offset - block.start, end - block.start) : Buffer.alloc(0);
  }

  return {
    size: source.size,
    head: await read(0, BLOCK_BYTES),
    claims,
    blocks,
    read,
    claimed: (...among) => claims.find((id) => among.includes(id)),
  };
}
