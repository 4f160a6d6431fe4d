import { damaged } from "../faults";
import type { Size } from "../picture";
import { type Bitmap, parseBitmap } from "./bmp-header";
import { isPng } from "./png";

export type PngIcon = Size & { png: Buffer };

const HEADER = 6;
const ENTRY = 16;

function readEntry(file: Buffer, index: number): Buffer {
  const at = HEADER + index * ENTRY;
  if (at + ENTRY > file.length) throw damaged("ico", "its list of icons is incomplete");
  const length = file.readUInt32LE(at + 8);
  const offset = file.readUInt32LE(at + 12);
  if (offset + length > file.length) throw damaged("ico", `icon ${index + 1} is incomplete`);
  return file.subarray(offset, offset + length);
}

/** The icon with the most pixels and then the most colours, going by its own header: the list cannot say more than 256. */
export function largestIcon(file: Buffer): PngIcon | Bitmap {
  const count = file.length >= HEADER && file.readUInt16LE(0) === 0 ? file.readUInt16LE(4) : 0;
  const rank = (icon: PngIcon | Bitmap): number => icon.width * icon.height * 64 + ("png" in icon ? 32 : icon.bits);
  let best: PngIcon | Bitmap | undefined;
  for (let index = 0; index < count; index++) {
    const bytes = readEntry(file, index);
    const icon =
      isPng(bytes) && bytes.length >= 24
        ? { width: bytes.readUInt32BE(16), height: bytes.readUInt32BE(20), png: bytes }
        : parseBitmap(bytes, "ico");
    if ("storage" in icon && icon.storage !== "rows") throw damaged("ico", `icon ${index + 1} is compressed`);
    if (!best || rank(icon) > rank(best)) best = icon;
  }
  if (!best) throw damaged("ico", "it holds no icon");
  return best;
}

export function packIcons(icons: readonly PngIcon[]): Buffer {
  const list = Buffer.alloc(HEADER + icons.length * ENTRY);
  list.writeUInt16LE(1, 2);
  list.writeUInt16LE(icons.length, 4);
  let offset = list.length;
  for (const [index, { width, height, png }] of icons.entries()) {
    const at = HEADER + index * ENTRY;
    // 256 is written as 0. Then come the palette's size, a reserved byte, one plane and 32 bits.
    list.set([width % 256, height % 256, 0, 0, 1, 0, 32, 0], at);
    list.writeUInt32LE(png.length, at + 8);
    list.writeUInt32LE(offset, at + 12);
    offset += png.length;
  }
  return Buffer.concat([list, ...icons.map(({ png }) => png)]);
}
