import { damaged, unsupported } from "../faults";
import type { Resolution, Size } from "../picture";

export type Bitmap = Size & {
  bits: number;
  topDown: boolean;
  /** `embedded` is a whole JPEG or PNG. */
  storage: "rows" | "runs" | "embedded";
  /** Red, green, blue and alpha, for 16 and 32 bits. */
  masks: number[];
  /** 256 RGB triples. */
  palette: Uint8Array;
  dpi?: Resolution;
  profile?: Uint8Array;
  /** From the first pixel to the end of the file. */
  body: Buffer;
};

const FILE_HEADER = 14;
const OS2_HEADER = 12;
const WINDOWS_HEADERS = [40, 52, 56, 108, 124];
const COMPRESSION = { none: 0, rle8: 1, rle4: 2, bitfields: 3, jpeg: 4, png: 5, alphaBitfields: 6 };
const INCHES_PER_METRE = 39.3701;

export const rowBytes = (width: number, bits: number): number => Math.ceil((width * bits) / 32) * 4;

function storageOf(compression: number, bits: number, windows: boolean): Bitmap["storage"] | undefined {
  if (compression === COMPRESSION.none) return [1, 2, 4, 8, 16, 24, 32].includes(bits) ? "rows" : undefined;
  if (compression === COMPRESSION.rle8) return bits === 8 ? "runs" : undefined;
  if (compression === COMPRESSION.rle4) return bits === 4 ? "runs" : undefined;
  // OS/2 gives the remaining numbers other meanings.
  if (!windows) return undefined;
  if (compression === COMPRESSION.jpeg || compression === COMPRESSION.png) return "embedded";
  const masked = compression === COMPRESSION.bitfields || compression === COMPRESSION.alphaBitfields;
  return masked && (bits === 16 || bits === 32) ? "rows" : undefined;
}

function readPalette(table: Buffer, entryBytes: number): Uint8Array {
  const palette = new Uint8Array(256 * 3);
  for (let index = 0; index < 256 && (index + 1) * entryBytes <= table.length; index++) {
    const at = index * entryBytes;
    palette.set([table.readUInt8(at + 2), table.readUInt8(at + 1), table.readUInt8(at)], index * 3);
  }
  return palette;
}

/** Parses a bitmap from its info header on. In an icon, the stated height includes a transparency mask. */
export function parseBitmap(bytes: Buffer, format: "bmp" | "ico", pixelOffset = 0): Bitmap {
  const size = bytes.length >= 4 ? bytes.readUInt32LE(0) : 0;
  if ((size < 16 && size !== OS2_HEADER) || size > 124 || size > bytes.length) {
    throw damaged(format, "its header is not a bitmap's");
  }
  const isOs2 = size === OS2_HEADER;
  const field = (at: number, end = size): number =>
    at + 4 <= Math.min(end, bytes.length) ? bytes.readUInt32LE(at) : 0;
  const width = isOs2 ? bytes.readUInt16LE(4) : bytes.readInt32LE(4);
  const stated = isOs2 ? bytes.readUInt16LE(6) : bytes.readInt32LE(8);
  const height = Math.floor(Math.abs(stated) / (format === "ico" ? 2 : 1));
  if (width <= 0 || height === 0) throw damaged(format, "it has no width or height");
  const bits = bytes.readUInt16LE(isOs2 ? 10 : 14);
  const compression = field(16);
  const storage = storageOf(compression, bits, WINDOWS_HEADERS.includes(size));
  if (!storage) throw unsupported(format, `it has compression ${compression} at ${bits} bits a pixel`);

  const maskCount = compression === COMPRESSION.bitfields ? 3 : compression === COMPRESSION.alphaBitfields ? 4 : 0;
  const tableStart = maskCount > 0 ? Math.max(size, 40 + maskCount * 4) : size;
  const usualMasks = bits === 16 ? [0x7c00, 0x3e0, 0x1f, 0] : [0xff0000, 0xff00, 0xff, 0xff000000];
  const entryBytes = isOs2 ? 3 : 4;
  const tableEnd = tableStart + entryBytes * (field(32) || (bits <= 8 && storage !== "embedded" ? 2 ** bits : 0));
  const start = pixelOffset >= tableStart ? pixelOffset : tableEnd;
  const body = bytes.subarray(start);
  // The last row's padding is often left out.
  const needed = storage === "rows" ? rowBytes(width, bits) * (height - 1) + Math.ceil((width * bits) / 8) : 2;
  if (body.length < needed) throw damaged(format, "it ends before its last row");

  const x = Math.round(field(24) / INCHES_PER_METRE);
  const y = Math.round(field(28) / INCHES_PER_METRE);
  const hasProfile = size === 124 && bytes.toString("latin1", 56, 60) === "DEBM" && field(116) > 0;
  return {
    width,
    height,
    bits,
    topDown: stated < 0,
    storage,
    masks: maskCount > 0 ? [40, 44, 48, 52].map((at) => field(at, tableStart)) : usualMasks,
    palette: readPalette(bytes.subarray(tableStart, Math.min(tableEnd, start)), entryBytes),
    dpi: x > 0 && y > 0 && Math.max(x, y) <= 9600 ? { x, y } : undefined,
    profile: hasProfile ? bytes.subarray(field(112), field(112) + field(116)) : undefined,
    body,
  };
}

export function parseBmp(file: Buffer): Bitmap {
  // A .dib may begin with the info header.
  if (file.toString("latin1", 0, 2) !== "BM" || file.length < FILE_HEADER) return parseBitmap(file, "bmp");
  return parseBitmap(file.subarray(FILE_HEADER), "bmp", file.readUInt32LE(10) - FILE_HEADER);
}
