import { isCpioHeader } from "./archive";
import type { FileType } from "./media-types";

import type { Probe } from "./probe";
import { hasMark } from "./signatures";

// The file-type library names some formats after two to four bytes. Their headers must bear that out.

const BITMAP_HEADER_SIZES = [12, 16, 40, 52, 56, 64, 108, 124];
const ICON = { count: 4, entries: 6, entryBytes: 16, offsetInEntry: 12 };
const TGA = { hasPalette: 1, kind: 2, width: 12, height: 14, depth: 16, headerBytes: 18 };
const TGA_PALETTE_KINDS = [1, 9];
const TGA_DIRECT_KINDS = [2, 3, 10, 11];
const TGA_DEPTHS = [8, 15, 16, 24, 32];

function hasBitmapHeader(bytes: Buffer, offset: number): boolean {
  return bytes.length >= offset + 4 && BITMAP_HEADER_SIZES.includes(bytes.readUInt32LE(offset));
}

/** An icon or a cursor lists its pictures, each of which is a PNG or a bitmap that lies after the list. */
async function isIcon(probe: Probe): Promise<boolean> {
  const { head } = probe;
  if (head.length < ICON.entries + ICON.entryBytes) return false;
  const count = head.readUInt16LE(ICON.count);
  const offset = head.readUInt32LE(ICON.entries + ICON.offsetInEntry);
  if (count === 0 || offset < ICON.entries + count * ICON.entryBytes) return false;
  const picture = await probe.read(offset, 4);
  return hasMark(picture, "\x89PNG") || hasBitmapHeader(picture, 0);
}

/** A TGA has no mark, but few headers hold only values that it allows. */
export function isTga(head: Buffer): boolean {
  if (head.length <= TGA.headerBytes) return false;
  const hasPalette = head.readUInt8(TGA.hasPalette);
  const kinds = hasPalette === 1 ? TGA_PALETTE_KINDS : TGA_DIRECT_KINDS;
  const hasSize = head.readUInt16LE(TGA.width) > 0 && head.readUInt16LE(TGA.height) > 0;
  const hasStrayPalette = hasPalette !== 1 && head.readUInt32LE(3) !== 0;
  return (
    hasPalette <= 1 &&
    !hasStrayPalette &&
    hasSize &&
    kinds.includes(head.readUInt8(TGA.kind)) &&
    TGA_DEPTHS.includes(head.readUInt8(TGA.depth))
  );
}

/** The type of a TGA, or of a Lotus or Quattro worksheet other than wk1. Both can start as a cursor does. */
export function iconLookalike(head: Buffer): FileType | undefined {
  if (hasMark(head, "\0\0\x02\0\x04\x04") || hasMark(head, "\0\0\x02\0\x05\x04")) return "wks";
  if (hasMark(head, "\0\0\x02\0\x20\x51") || hasMark(head, "\0\0\x02\0\x21\x51")) return "application/x-quattro-pro";
  return isTga(head) ? "tga" : undefined;
}

/** A file that also claims the type keeps it with a faulty header, so that its conversion reports the damage. */
export async function isConfirmed(type: FileType, probe: Probe): Promise<boolean> {
  if (type === "ico") return (await isIcon(probe)) || (probe.claimed("ico") === "ico" && !iconLookalike(probe.head));
  if (type === "cpio") return isCpioHeader(probe.head) || probe.claimed("cpio") === "cpio";
  if (type === "bmp") return hasBitmapHeader(probe.head, 14) || probe.claimed("bmp") === "bmp";
  return true;
}
