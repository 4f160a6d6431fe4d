import type { Size } from "../picture";
import { asBuffer } from "./bytes";
import { type Attachments, wrapAsPng } from "./png";
import { type Directory, HEADER_LENGTH, longs, TAG, type Value, writeDirectory } from "./tiff";

/** 8-bit RGB pixels that lie in a larger buffer, so that they can become a TIFF file without being copied. */
export type Canvas = Size & { pixels: Uint8Array; file: Buffer };

/** The directory and the profile go before the pixels. A phone's profile takes about 600 bytes. */
const ROOM_FOR_TAGS = 2 ** 16;
const TYPE = { rational: 5, bytes: 7 };
const UNCOMPRESSED = 1;
const RGB = 2;
const CENTIMETRE = 3;
/** What libvips assumes for a PNG that states none: about 72 dpi. */
const UNSTATED_RESOLUTION: Value = { ...longs([2834, 100]), type: TYPE.rational };

export function createCanvas({ width, height }: Size): Canvas {
  // Filling it makes the kernel hand over the memory now, while the decoder is still starting.
  const file = Buffer.allocUnsafe(ROOM_FOR_TAGS + width * height * 3).fill(0);
  return { width, height, file, pixels: file.subarray(ROOM_FOR_TAGS) };
}

function describe({ width, height, pixels }: Canvas, profile: Uint8Array | undefined): Buffer {
  const directory: Directory = new Map([
    [TAG.width, longs([width])],
    [TAG.height, longs([height])],
    [TAG.bitsPerSample, longs([8, 8, 8])],
    [TAG.compression, longs([UNCOMPRESSED])],
    [TAG.photometric, longs([RGB])],
    [TAG.stripOffsets, longs([ROOM_FOR_TAGS])],
    [TAG.samplesPerPixel, longs([3])],
    [TAG.rowsPerStrip, longs([height])],
    [TAG.stripByteCounts, longs([pixels.length])],
    [TAG.xResolution, UNSTATED_RESOLUTION],
    [TAG.yResolution, UNSTATED_RESOLUTION],
    [TAG.resolutionUnit, longs([CENTIMETRE])],
  ]);
  if (profile) directory.set(TAG.profile, { type: TYPE.bytes, bytes: asBuffer(profile) });
  return Buffer.concat([Buffer.from("II*\0"), longs([HEADER_LENGTH]).bytes, writeDirectory(directory, HEADER_LENGTH)]);
}

/** A file that sharp can open. Only a PNG takes EXIF into it, but that costs several copies of the pixels. */
export function wrapCanvas(canvas: Canvas, attachments: Attachments): Buffer {
  const { width, height, pixels, file } = canvas;
  const head = describe(canvas, attachments.profile);
  if (attachments.exif || attachments.xmp || head.length > ROOM_FOR_TAGS) {
    const row = (y: number): Uint8Array => pixels.subarray(y * width * 3);
    return wrapAsPng({ width, height, hasAlpha: false, bits: 8, row }, attachments);
  }
  file.set(head);
  return file;
}
