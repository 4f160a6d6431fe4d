import type { Picture } from "../picture";
import type { ReadAt } from "./bytes";
import { HEADER_LENGTH, TAG, writeDirectory } from "./tiff";

const MARKER = {
  lastPlainFrame: 0xc2,
  tables: 0xc4,
  end: 0xd9,
  scan: 0xda,
  jfif: 0xe0,
  exif: 0xe1,
  profile: 0xe2,
  adobe: 0xee,
  comment: 0xfe,
};
/** A JFIF segment any longer than this carries a thumbnail, which may show what was cropped away. */
const BARE_JFIF = 18;

const PROFILE_PART_BYTES = 65_000;
const TIFF_SHORT = 3;

function endOfScan(file: Buffer, start: number): number {
  for (let at = file.indexOf(0xff, start); at >= 0; at = file.indexOf(0xff, at + 1)) {
    const next = file[at + 1] ?? 0;
    const restart = next >= 0xd0 && next <= 0xd7;
    if (next !== 0 && next !== 0xff && !restart) return at;
  }
  return file.length;
}

function isMetadata(marker: number, length: number): boolean {
  if (marker === MARKER.jfif) return length > BARE_JFIF;
  // Adobe's segment says how the colours are coded.
  return marker === MARKER.comment || (marker > MARKER.jfif && marker <= 0xef && marker !== MARKER.adobe);
}

/**
 * A JPEG for a PDF, with its compressed data untouched and without what phones append, such as a video.
 * Undefined for one that is irregular, or coded in a way that PDF readers need not know.
 */
export function embeddableJpeg(file: Buffer, keepMetadata: boolean): Buffer | undefined {
  const parts = [file.subarray(0, 2)];
  for (let at = 2; file[at] === 0xff; ) {
    const marker = file[at + 1] ?? 0;
    if (marker === MARKER.end) return Buffer.concat([...parts, file.subarray(at, at + 2)]);
    if (marker === 0xff) {
      at++;
      continue;
    }
    if (at + 4 > file.length) break;
    const frame = marker >= 0xc0 && marker <= 0xcf && marker !== MARKER.tables;
    if (frame && (marker > MARKER.lastPlainFrame || file[at + 4] !== 8)) break;
    const segmentEnd = at + 2 + file.readUInt16BE(at + 2);
    const end = marker === MARKER.scan ? endOfScan(file, segmentEnd) : segmentEnd;
    if (keepMetadata || !isMetadata(marker, end - at)) parts.push(file.subarray(at, end));
    at = end;
  }
  return undefined;
}

function segment(marker: number, ...parts: Uint8Array[]): Buffer {
  const bytes = Buffer.concat([Buffer.from([0xff, marker, 0, 0]), ...parts]);
  bytes.writeUInt16BE(bytes.length - 2, 2);
  return bytes;
}

/** Gives a JPEG that has lost its metadata the two things without which it would look different. */
export function withAppearance(bare: Buffer, { orientation, profile = new Uint8Array() }: Picture): Buffer {
  const segments: Buffer[] = [];
  if (orientation > 1) {
    const tags = new Map([[TAG.orientation, { type: TIFF_SHORT, bytes: Buffer.from([orientation, 0]) }]]);
    segments.push(segment(MARKER.exif, Buffer.from("Exif\0\0II*\0\x08\0\0\0"), writeDirectory(tags, HEADER_LENGTH)));
  }
  const count = Math.ceil(profile.length / PROFILE_PART_BYTES);
  for (let index = 0; index < count; index++) {
    const part = profile.subarray(index * PROFILE_PART_BYTES, (index + 1) * PROFILE_PART_BYTES);
    segments.push(segment(MARKER.profile, Buffer.from("ICC_PROFILE\0"), Buffer.from([index + 1, count]), part));
  }
  // A JFIF segment must stay the first.
  const at = bare[3] === MARKER.jfif ? 4 + bare.readUInt16BE(4) : 2;
  return Buffer.concat([bare.subarray(0, at), ...segments, bare.subarray(at)]);
}

/** The shape of a pixel, from the two densities in the JFIF segment. */
export function jpegPixelAspect(read: ReadAt): number | undefined {
  const start = read(0, 18);
  if (start?.[3] !== MARKER.jfif || start.toString("latin1", 6, 11) !== "JFIF\0") return undefined;
  const aspect = start.readUInt16BE(16) / start.readUInt16BE(14);
  // ffmpeg, which signs the next segment, writes a pixel's width and height where the densities belong.
  const isFromFfmpeg = start[13] === 0 && read(24, 4)?.toString("latin1") === "Lavc";
  return isFromFfmpeg ? 1 / aspect : aspect;
}
