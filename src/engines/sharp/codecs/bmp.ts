import { damaged } from "../faults";
import type { Pixels } from "../picture";
import { type Bitmap, rowBytes } from "./bmp-header";

const END_OF_LINE = 0;
const END_OF_BITMAP = 1;
const JUMP = 2;

/** The `index`th value of `bits` bits, counted from the high bit of the byte at `start`. */
function packedValue(bytes: Uint8Array, start: number, index: number, bits: number): number {
  const bit = index * bits;
  return ((bytes[start + (bit >>> 3)] ?? 0) >> (8 - bits - (bit & 7))) & ((1 << bits) - 1);
}

/** Expands run-length data to one palette index a byte. Pixels that it skips keep index 0. */
function expandRuns({ body, width, height, bits }: Bitmap): Uint8Array {
  const indexes = new Uint8Array(width * height);
  let x = 0;
  let y = 0;
  for (let at = 0; y < height; ) {
    const count = body[at];
    const code = body[at + 1];
    if (count === undefined || code === undefined) {
      if (y === height - 1 && x >= width) break;
      throw damaged("bmp", "it ends before its last row");
    }
    at += 2;
    if (count > 0) {
      for (let n = 0; n < count && x < width; n++) {
        indexes[y * width + x++] = packedValue(body, at - 1, n % (8 / bits), bits);
      }
    } else if (code === END_OF_BITMAP) break;
    else if (code === END_OF_LINE) {
      x = 0;
      y++;
    } else if (code === JUMP) {
      x += body[at] ?? 0;
      y += body[at + 1] ?? 0;
      at += 2;
    } else {
      if (at + Math.ceil((code * bits) / 8) > body.length) throw damaged("bmp", "it ends before its last row");
      for (let n = 0; n < code && x < width; n++) indexes[y * width + x++] = packedValue(body, at, n, bits);
      at += Math.ceil((code * bits) / 16) * 2;
    }
  }
  return indexes;
}

/** Fills `row` with the stored row `y`, at `channels` bytes a pixel. */
type RowDecoder = (y: number, row: Uint8Array, channels: number) => void;

function indexedRows(bitmap: Bitmap): RowDecoder {
  const { width, palette } = bitmap;
  const runs = bitmap.storage === "runs";
  const bytes = runs ? expandRuns(bitmap) : bitmap.body;
  const bits = runs ? 8 : bitmap.bits;
  const stride = runs ? width : rowBytes(width, bits);
  return (y, row, channels) => {
    for (let x = 0, to = 0; x < width; x++, to += channels) {
      const entry = packedValue(bytes, y * stride, x, bits) * 3;
      for (let channel = 0; channel < 3; channel++) row[to + channel] = palette[entry + channel] ?? 0;
    }
  };
}

function bgrRows({ width, body }: Bitmap): RowDecoder {
  return (y, row, channels) => {
    for (let from = y * rowBytes(width, 24), to = 0; to < row.length; from += 3, to += channels) {
      row[to] = body[from + 2] ?? 0;
      row[to + 1] = body[from + 1] ?? 0;
      row[to + 2] = body[from] ?? 0;
    }
  };
}

function maskedRows({ width, body, bits, masks }: Bitmap): RowDecoder {
  const step = bits / 8;
  return (y, row, channels) => {
    for (const [channel, mask] of masks.slice(0, channels).entries()) {
      if (mask === 0) continue;
      const shift = 31 - Math.clz32(mask & -mask);
      const scale = 255 / (mask >>> shift);
      for (let from = y * rowBytes(width, bits), to = channel; to < row.length; from += step, to += channels) {
        const value = step === 2 ? body.readUInt16LE(from) : body.readUInt32LE(from);
        row[to] = ((value & mask) >>> shift) * scale + 0.5;
      }
    }
  };
}

export function mayHaveAlpha({ bits, masks }: Bitmap): boolean {
  return (bits === 16 || bits === 32) && masks[3] !== 0;
}

function usesAlpha(rgba: Uint8Array): boolean {
  for (let at = 3; at < rgba.length; at += 4) if (rgba[at] !== 0) return true;
  return false;
}

/** An icon always gives RGBA, from its own alpha or else from the one-bit mask that follows its pixels. */
export function decodeBitmap(bitmap: Bitmap, format: "bmp" | "ico"): Pixels {
  const { width, height, bits, body } = bitmap;
  const channels = format === "ico" || mayHaveAlpha(bitmap) ? 4 : 3;
  const decodeRow = bits <= 8 ? indexedRows(bitmap) : bits === 24 ? bgrRows(bitmap) : maskedRows(bitmap);
  const data = new Uint8Array(width * height * channels);
  const rowAt = (y: number): Uint8Array => {
    const start = (bitmap.topDown ? y : height - 1 - y) * width * channels;
    return data.subarray(start, start + width * channels);
  };
  for (let y = 0; y < height; y++) decodeRow(y, rowAt(y), channels);

  // Many programs write 32 bits and leave the fourth byte zero, which does not mean an invisible picture.
  if (channels === 4 && !usesAlpha(data)) {
    const mask = format === "ico" ? body.subarray(rowBytes(width, bits) * height) : new Uint8Array();
    for (let y = 0; y < height; y++) {
      const row = rowAt(y);
      const start = y * rowBytes(width, 1);
      for (let x = 0; x < width; x++) row[x * 4 + 3] = packedValue(mask, start, x, 1) ? 0 : 255;
    }
  }
  return { width, height, channels, data };
}
