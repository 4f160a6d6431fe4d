import type { ReadAt } from "./bytes";

const MARKER = { lastPlainFrame: 0xc2, tables: 0xc4, end: 0xd9, scan: 0xda, jfif: 0xe0, adobe: 0xee, comment: 0xfe };
/** A JFIF segment any longer than this carries a thumbnail, which may show what was cropped away. */
const BARE_JFIF = 18;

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

/** The shape of a pixel, from the two densities in the JFIF segment. */
export function jpegPixelAspect(read: ReadAt): number | undefined {
  const start = read(0, 18);
  if (start?.[3] !== MARKER.jfif || start.toString("latin1", 6, 11) !== "JFIF\0") return undefined;
  const aspect = start.readUInt16BE(16) / start.readUInt16BE(14);
  // ffmpeg, which signs the next segment, writes a pixel's width and height where the densities belong.
  const isFromFfmpeg = start[13] === 0 && read(24, 4)?.toString("latin1") === "Lavc";
  return isFromFfmpeg ? 1 / aspect : aspect;
}
