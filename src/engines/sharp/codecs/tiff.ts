import { damaged } from "../faults";
import { asBuffer, type ReadAt, readerOf } from "./bytes";

// The directory structure that TIFF files and EXIF blocks share. The pixels are left to libvips.

/** `bytes` is little-endian, whatever the file was. */
export type Value = { type: number; bytes: Buffer };
export type Directory = Map<number, Value | Directory>;

export const TAG = {
  subfileType: 254,
  width: 256,
  height: 257,
  bitsPerSample: 258,
  compression: 259,
  photometric: 262,
  stripOffsets: 273,
  orientation: 274,
  samplesPerPixel: 277,
  rowsPerStrip: 278,
  stripByteCounts: 279,
  xResolution: 282,
  yResolution: 283,
  planarConfiguration: 284,
  resolutionUnit: 296,
  tileWidth: 322,
  sampleFormat: 339,
  exif: 34665,
  profile: 34675,
  gps: 34853,
} as const;

export const HEADER_LENGTH = 8;
const ENTRY_LENGTH = 12;
const LONG = 4;
const MAX_PAGES = 10_000;
/** Entries may all point at the same bytes, so their total needs a bound that the file's size does not give. */
const MAX_VALUE_BYTES = 64 * 2 ** 20;
/** By type: the bytes in a value, and in each of the numbers that make it up. */
const VALUE_BYTES = [0, 1, 1, 2, 4, 8, 1, 1, 2, 4, 8, 4, 8, 4];
const NUMBER_BYTES = [0, 1, 1, 2, 4, 4, 1, 1, 2, 4, 4, 4, 8, 4];
/** The maker note and the interoperability pointer hold offsets, and break when moved. Photoshop's layers are huge. */
const SKIPPED = [37500, 40965, 37724];

type Walk = { read: ReadAt; bigEndian: boolean; bytesLeft: number };

function numberAt(bytes: Buffer, at: number, length: number, bigEndian: boolean): number {
  return bigEndian ? bytes.readUIntBE(at, length) : bytes.readUIntLE(at, length);
}

function readValue(walk: Walk, entry: Buffer): Value | undefined {
  const type = numberAt(entry, 2, 2, walk.bigEndian);
  const length = (VALUE_BYTES[type] ?? 0) * numberAt(entry, 4, 4, walk.bigEndian);
  if (length === 0 || length > walk.bytesLeft) return undefined;
  const stored = length <= 4 ? entry.subarray(8, 8 + length) : walk.read(numberAt(entry, 8, 4, walk.bigEndian), length);
  if (!stored) return undefined;
  walk.bytesLeft -= length;
  const bytes = Buffer.from(stored);
  if (walk.bigEndian && NUMBER_BYTES[type] === 2) bytes.swap16();
  if (walk.bigEndian && NUMBER_BYTES[type] === 4) bytes.swap32();
  if (walk.bigEndian && NUMBER_BYTES[type] === 8) bytes.swap64();
  return { type, bytes };
}

function readDirectory(walk: Walk, at: number, nested: boolean): { directory: Directory; next: number } | undefined {
  const head = walk.read(at, 2);
  const table = head && walk.read(at + 2, numberAt(head, 0, 2, walk.bigEndian) * ENTRY_LENGTH);
  if (!table) return undefined;
  const directory: Directory = new Map();
  for (let start = 0; start < table.length; start += ENTRY_LENGTH) {
    const entry = table.subarray(start, start + ENTRY_LENGTH);
    const tag = numberAt(entry, 0, 2, walk.bigEndian);
    if (SKIPPED.includes(tag) || directory.has(tag)) continue;
    const points = !nested && (tag === TAG.exif || tag === TAG.gps);
    const field = points
      ? readDirectory(walk, numberAt(entry, 8, 4, walk.bigEndian), true)?.directory
      : readValue(walk, entry);
    if (field) directory.set(tag, field);
  }
  const link = walk.read(at + 2 + table.length, 4);
  return { directory, next: link ? numberAt(link, 0, 4, walk.bigEndian) : 0 };
}

function startWalk(read: ReadAt): { walk: Walk; first: number } | undefined {
  const header = read(0, HEADER_LENGTH);
  const magic = header?.toString("latin1", 0, 4);
  if (!header || (magic !== "II*\0" && magic !== "MM\0*")) return undefined;
  const bigEndian = magic === "MM\0*";
  return { walk: { read, bigEndian, bytesLeft: MAX_VALUE_BYTES }, first: numberAt(header, 4, 4, bigEndian) };
}

/** One for each page, or none for a BigTIFF. */
export function readDirectories(read: ReadAt): Directory[] {
  const start = startWalk(read);
  const found = new Map<number, Directory>();
  for (let at = start?.first; start && at && !found.has(at) && found.size < MAX_PAGES; ) {
    const page = readDirectory(start.walk, at, false);
    // libtiff would count only the pages before the cut.
    if (!page) throw damaged("tiff", `page ${found.size + 1} is missing`);
    found.set(at, page.directory);
    at = page.next;
  }
  return [...found.values()];
}

export function readExif(block: Uint8Array): Directory | undefined {
  const prefixed = asBuffer(block).toString("latin1", 0, 4) === "Exif";
  const start = startWalk(readerOf(block.subarray(prefixed ? 6 : 0)));
  return start && readDirectory(start.walk, start.first, false)?.directory;
}

/** A copy of an EXIF block that says its picture is upright. Nothing moves, so a maker note stays valid. */
export function withoutOrientation(block: Uint8Array): Buffer {
  const copy = Buffer.from(block);
  const start = startWalk(readerOf(copy));
  const head = start?.walk.read(start.first, 2);
  if (!start || !head) return copy;
  const { read, bigEndian } = start.walk;
  for (let index = 0; index < numberAt(head, 0, 2, bigEndian); index++) {
    const entry = read(start.first + 2 + index * ENTRY_LENGTH, ENTRY_LENGTH);
    if (entry && numberAt(entry, 0, 2, bigEndian) === TAG.orientation) entry.set(bigEndian ? [0, 1] : [1, 0], 8);
  }
  return copy;
}

/** A fraction gives two numbers. */
export function numbersOf(field: Value | Directory | undefined): number[] {
  if (!field || field instanceof Map) return [];
  const size = Math.min(NUMBER_BYTES[field.type] ?? 1, 4);
  return Array.from({ length: field.bytes.length / size }, (_, index) => field.bytes.readUIntLE(index * size, size));
}

export function longs(numbers: readonly number[]): Value {
  const bytes = Buffer.alloc(numbers.length * 4);
  for (const [index, number] of numbers.entries()) bytes.writeUInt32LE(number, index * 4);
  return { type: LONG, bytes };
}

/** Where, in a written directory, the offset of the next page goes. */
export const linkPosition = (directory: Directory): number => 2 + directory.size * ENTRY_LENGTH;

/** The directory and its values, for a little-endian file in which they will lie at `offset`. */
export function writeDirectory(directory: Directory, offset: number): Buffer {
  const table = Buffer.alloc(linkPosition(directory) + 4);
  const parts: Buffer[] = [table];
  let end = offset + table.length;
  const append = (bytes: Buffer): number => {
    const start = end;
    parts.push(bytes, Buffer.alloc(bytes.length % 2));
    end += bytes.length + (bytes.length % 2);
    return start;
  };
  table.writeUInt16LE(directory.size);
  for (const [index, [tag, field]] of [...directory].sort(([a], [b]) => a - b).entries()) {
    const { type, bytes } = field instanceof Map ? longs([append(writeDirectory(field, end))]) : field;
    const at = 2 + index * ENTRY_LENGTH;
    table.writeUInt16LE(tag, at);
    table.writeUInt16LE(type, at + 2);
    table.writeUInt32LE(bytes.length / (VALUE_BYTES[type] ?? 1), at + 4);
    if (bytes.length <= 4) table.set(bytes, at + 8);
    else table.writeUInt32LE(append(bytes), at + 8);
  }
  return Buffer.concat(parts);
}
