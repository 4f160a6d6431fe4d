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
  compress: ["\x1f\x9d"],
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

/** The header of each kind of cpio that is written in digits, and the name that follows it. */
const TEXT_CPIO = /^(?:07070[12][\da-f]{104}|070707[0-7]{70})[^\0]+\0/i;
const BINARY_CPIO = { nameLength: 20, name: 26 };

export function isCpioHeader(head: Buffer): boolean {
  if (hasMark(head, "07070")) return TEXT_CPIO.test(head.toString("latin1"));
  if (head.length <= BINARY_CPIO.name || !startsWithAny(head, ["\xc7\x71", "\x71\xc7"])) return false;
  const { nameLength, name } = BINARY_CPIO;
  const length = hasMark(head, "\xc7") ? head.readUInt16LE(nameLength) : head.readUInt16BE(nameLength);
  return head.indexOf(0, name) === name + length - 1;
}

const DISC_MARK_OFFSET = 32_769;

/** The first 32 kB of a disc may hold anything, such as a boot sector. Then comes a mark of ISO 9660 or of UDF. */
export function isDiscImage(head: Buffer): boolean {
  return ["CD001\x01", "BEA01\x01"].some((mark) => hasMark(head, mark, DISC_MARK_OFFSET));
}
