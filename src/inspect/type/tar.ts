import { createGunzip, createZstdDecompress } from "node:zlib";
import Bunzip from "seek-bzip";
import { XzReadableStream } from "xz-decompress";
import type { FormatId } from "../../catalog/formats";
import type { Kind } from "./names";
import { hasMark, type Probe } from "./probe";

const HEADER_BYTES = 512;

/** Old tars have no magic, so the header's checksum decides. */
export function isTarHeader(bytes: Buffer): boolean {
  if (bytes.length < HEADER_BYTES || !bytes.subarray(0, HEADER_BYTES).includes(0)) return false;
  if (hasMark(bytes, "ustar\0", 257) || hasMark(bytes, "ustar  \0", 257)) return true;
  const summed = Buffer.from(bytes.subarray(0, HEADER_BYTES)).fill(" ", 148, 156);
  return summed.reduce((sum, byte) => sum + byte, 0) === Number.parseInt(bytes.toString("latin1", 148, 156), 8);
}

export function isEmptyTar(bytes: Buffer): boolean {
  return bytes.length >= HEADER_BYTES && bytes.every((byte) => byte === 0);
}

/** Leaving the loop stops the decoder, so a bomb is never expanded. */
async function firstBytes(chunks: AsyncIterable<Uint8Array>): Promise<Buffer> {
  let bytes = Buffer.alloc(0);
  for await (const chunk of chunks) {
    bytes = Buffer.concat([bytes, chunk.subarray(0, HEADER_BYTES)]);
    if (bytes.length >= HEADER_BYTES) break;
  }
  return bytes;
}

function bunzip(packed: Buffer): Buffer {
  const bytes: number[] = [];
  function writeByte(byte: number): void {
    // The decoder has no other way to stop.
    if (bytes.push(byte) === HEADER_BYTES) throw new RangeError("Enough");
  }
  try {
    Bunzip.decode(packed, { writeByte }, false);
  } catch (error) {
    if (bytes.length < HEADER_BYTES) throw error;
  }
  return Buffer.from(bytes);
}

type Compression = {
  marks: string[];
  plain: Kind;
  tar: FormatId;
  /** Enough for the format's largest first block. */
  packedBytes: number;
  /** The start of the content. Throws if it is damaged. */
  unpack(packed: Buffer): Buffer | Promise<Buffer>;
};

const COMPRESSIONS: Compression[] = [
  {
    marks: ["\x1f\x8b\x08"],
    plain: "gz",
    tar: "tar.gz",
    packedBytes: 64 * 1024,
    unpack: (packed) => firstBytes(createGunzip().end(packed)),
  },
  {
    marks: [..."123456789"].map((level) => `BZh${level}1AY&SY`),
    plain: "application/x-bzip2",
    tar: "tar.bz2",
    packedBytes: 1024 * 1024,
    unpack: bunzip,
  },
  {
    marks: ["\xfd7zXZ\0"],
    plain: "application/x-xz",
    tar: "tar.xz",
    packedBytes: 64 * 1024,
    unpack: (packed) => firstBytes(new XzReadableStream(new Blob([new Uint8Array(packed)]).stream())),
  },
  {
    // pzstd starts with a skippable frame.
    marks: ["\x28\xb5\x2f\xfd", "\x50\x2a\x4d\x18"],
    plain: "application/zstd",
    tar: "tar.zst",
    packedBytes: 256 * 1024,
    unpack: (packed) => firstBytes(createZstdDecompress().end(packed)),
  },
];

export async function compressedKind(probe: Probe): Promise<Kind | undefined> {
  const compression = COMPRESSIONS.find(({ marks }) => marks.some((mark) => hasMark(probe.head, mark)));
  if (!compression) return undefined;
  const { plain, tar, packedBytes, unpack } = compression;
  const packed = await probe.read(0, packedBytes);
  const start = await Promise.try(unpack, packed).catch(() => undefined);
  if (start && isTarHeader(start)) return tar;
  const undecided = !start || start.length === 0 || isEmptyTar(start);
  return undecided && probe.claimed(tar, "tar") ? tar : plain;
}
