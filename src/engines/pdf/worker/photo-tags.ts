import { chmodSync, closeSync, copyFileSync, openSync, readSync, writeSync } from "node:fs";
import { MB } from "../../../core/units";

const STREAM_OF_JPEG = Buffer.from([0x0a, 0xff, 0xd8, 0xff]);
const START_OF_IMAGE_BYTES = 2;
const DICTIONARY_BYTES = 4096;
const EXIF_OR_XMP = 0xe1;
const IPTC = 0xed;
const COMMENT = 0xfe;
const START_OF_SCAN = 0xda;

function read(file: number, position: number, length: number): Buffer {
  const bytes = Buffer.alloc(length);
  return bytes.subarray(0, readSync(file, bytes, 0, length, position));
}

/** An attached JPEG has no such filter, and is the user's own file. */
function isPicture(file: number, lineFeed: number): boolean {
  const start = Math.max(0, lineFeed - DICTIONARY_BYTES);
  const before = read(file, start, lineFeed - start).toString("latin1");
  return /stream\r?$/.test(before) && before.lastIndexOf("/DCTDecode") > before.lastIndexOf("endobj");
}

type Bytes = { read(position: number, length: number): Buffer; write(position: number, bytes: Buffer): void };

function blankSegments(jpeg: Bytes, first: number): void {
  for (let position = first; ; ) {
    const [lead, marker = 0, high = 0, low = 0] = jpeg.read(position, 4);
    const length = high * 256 + low;
    if (lead !== 0xff || marker === START_OF_SCAN || length < 2) return;
    if ([EXIF_OR_XMP, IPTC, COMMENT].includes(marker)) {
      const blank = Buffer.alloc(length + 2);
      blank.set([0xff, COMMENT, high, low]);
      jpeg.write(position, blank);
    }
    position += length + 2;
  }
}

/** Blanks the tags of one picture in memory. */
export function blankJpegTags(jpeg: Buffer): void {
  const bytes: Bytes = {
    read: (position, length) => jpeg.subarray(position, position + length),
    write: (position, blank) => blank.copy(jpeg, position),
  };
  blankSegments(bytes, START_OF_IMAGE_BYTES);
}

/** A photo is embedded with its camera and location. Empty comments of the same length replace them, so no offset moves. */
export function blankPhotoTags(input: string, output: string): void {
  copyFileSync(input, output);
  chmodSync(output, 0o600);
  const file = openSync(output, "r+");
  const bytes: Bytes = {
    read: (position, length) => read(file, position, length),
    write: (position, blank) => writeSync(file, blank, 0, blank.length, position),
  };
  try {
    for (let start = 0; ; start += MB) {
      const window = read(file, start, MB + STREAM_OF_JPEG.length - 1);
      if (window.length === 0) return;
      for (let at = window.indexOf(STREAM_OF_JPEG); at >= 0; at = window.indexOf(STREAM_OF_JPEG, at + 1)) {
        if (isPicture(file, start + at)) blankSegments(bytes, start + at + 1 + START_OF_IMAGE_BYTES);
      }
    }
  } finally {
    closeSync(file);
  }
}
