import type { Compressor } from "../../catalog/formats";
import { hasMark, startsWithAny } from "./signatures";

export const TAR_BLOCK_BYTES = 512;
const TAR_CHECKSUM_START = 148;
const TAR_CHECKSUM_END = 156;
const TAR_MARK_OFFSET = 257;

const COMPRESSOR_MARKS: Record<Compressor, string[]> = {
  gzip: ["\x1f\x8b\x08"],
  bzip2: [..."123456789"].map((level) => `BZh${level}1AY&SY`),
  xz: ["\xfd7zXZ\0"],
  // The second mark is that of a skippable frame, with which pzstd starts.
  zstd: ["\x28\xb5\x2f\xfd", "\x50\x2a\x4d\x18"],
};

export function compressorOf(head: Buffer): Compressor | undefined {
  const compressors = Object.keys(COMPRESSOR_MARKS) as Compressor[];
  return compressors.find((compressor) => startsWithAny(head, COMPRESSOR_MARKS[compressor]));
}

/** Old tars have no mark, so for them the header's checksum decides. */
export function isTarHeader(bytes: Buffer): boolean {
  const header = bytes.subarray(0, TAR_BLOCK_BYTES);
  if (header.length < TAR_BLOCK_BYTES || !header.includes(0)) return false;
  if (["ustar\0", "ustar  \0"].some((mark) => hasMark(header, mark, TAR_MARK_OFFSET))) return true;

  const stated = Number.parseInt(header.toString("latin1", TAR_CHECKSUM_START, TAR_CHECKSUM_END), 8);
  const withBlankChecksum = Buffer.from(header).fill(" ", TAR_CHECKSUM_START, TAR_CHECKSUM_END);
  return withBlankChecksum.reduce((sum, byte) => sum + byte, 0) === stated;
}

export function isEmptyTar(bytes: Buffer): boolean {
  return bytes.length >= TAR_BLOCK_BYTES && bytes.every((byte) => byte === 0);
}
