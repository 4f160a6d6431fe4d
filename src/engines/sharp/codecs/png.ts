import { crc32, deflateSync } from "node:zlib";
import { damaged } from "../faults";
import type { Size } from "../picture";
import type { ReadAt } from "./bytes";

export type Chunk = { type: string; data: Uint8Array };

const SIGNATURE = Buffer.from("\x89PNG\r\n\x1a\n", "latin1");

export const isPng = (bytes: Uint8Array): boolean => SIGNATURE.equals(bytes.subarray(0, SIGNATURE.length));

/** The chunks before the pixels, by type. Only short ones have their content. */
export type PngHeader = Map<string, Buffer | undefined>;

const SHORT_CHUNK = 32;
/** The signature and the IHDR chunk. */
const START_LENGTH = 33;

export function readPngHeader(read: ReadAt): PngHeader {
  const header: PngHeader = new Map();
  for (let at = SIGNATURE.length, head = read(at, 8); head; head = read(at, 8)) {
    const type = head.toString("latin1", 4);
    const length = head.readUInt32BE(0);
    if (type === "IDAT" || !/^[a-z]{4}$/i.test(type)) break;
    if (!header.has(type)) header.set(type, length <= SHORT_CHUNK ? read(at + 8, length) : undefined);
    at += length + 12;
  }
  return header;
}

export function readChunks(file: Buffer): { type: string; data: Buffer }[] {
  const chunks: { type: string; data: Buffer }[] = [];
  for (let at = SIGNATURE.length; at + 12 <= file.length; ) {
    const end = at + 8 + file.readUInt32BE(at);
    if (end + 4 > file.length) break;
    const type = file.toString("latin1", at + 4, at + 8);
    if (type === "IEND") return chunks;
    if (crc32(file.subarray(at + 4, end)) !== file.readUInt32BE(end)) throw damaged("png", "a checksum is wrong");
    chunks.push({ type, data: file.subarray(at + 8, end) });
    at = end + 4;
  }
  throw damaged("png", "it ends too early");
}

function chunkParts({ type, data }: Chunk): Uint8Array[] {
  const head = Buffer.alloc(8);
  const checksum = Buffer.alloc(4);
  head.writeUInt32BE(data.length);
  head.write(type, 4, "latin1");
  checksum.writeUInt32BE(data.length > 0 ? crc32(data, crc32(type)) : crc32(type));
  return [head, data, checksum];
}

export function writeChunks(chunks: readonly Chunk[]): Buffer {
  return Buffer.concat([SIGNATURE, ...[...chunks, { type: "IEND", data: new Uint8Array() }].flatMap(chunkParts)]);
}

function profileChunk(profile: Uint8Array): Chunk {
  return { type: "iCCP", data: Buffer.concat([Buffer.from("icc\0\0"), deflateSync(profile)]) };
}

export function insertProfile(png: Buffer, profile: Uint8Array): Buffer {
  return Buffer.concat([
    png.subarray(0, START_LENGTH),
    ...chunkParts(profileChunk(profile)),
    png.subarray(START_LENGTH),
  ]);
}

export type Raster = Size & {
  hasAlpha: boolean;
  bits: 8 | 16;
  isGrey?: boolean;
  /** Interleaved samples, big-endian. */
  row(y: number): Uint8Array;
};

export type Attachments = { profile?: Uint8Array; exif?: Uint8Array; xmp?: string };

const CHUNK_BYTES = 2 ** 20;

/** An uncompressed PNG: raw pixels cannot take a colour profile or tags into sharp, but this can. */
export function wrapAsPng(raster: Raster, { profile, exif, xmp }: Attachments): Buffer {
  const { width, height, hasAlpha, isGrey, bits } = raster;
  const header = Buffer.alloc(13);
  header.writeUInt32BE(width, 0);
  header.writeUInt32BE(height, 4);
  header.set([bits, (isGrey ? 0 : 2) + (hasAlpha ? 4 : 0)], 8);
  const chunks: Chunk[] = [{ type: "IHDR", data: header }];
  if (profile) chunks.push(profileChunk(profile));
  if (exif) chunks.push({ type: "eXIf", data: exif });
  if (xmp) chunks.push({ type: "iTXt", data: Buffer.from(`XML:com.adobe.xmp\0\0\0\0\0${xmp}`) });

  const rowBytes = (width * ((isGrey ? 1 : 3) + (hasAlpha ? 1 : 0)) * bits) / 8;
  const rows = Buffer.alloc((rowBytes + 1) * height);
  for (let y = 0; y < height; y++) rows.set(raster.row(y).subarray(0, rowBytes), y * (rowBytes + 1) + 1);
  const stored = deflateSync(rows, { level: 0, chunkSize: CHUNK_BYTES });
  for (let at = 0; at < stored.length; at += CHUNK_BYTES) {
    chunks.push({ type: "IDAT", data: stored.subarray(at, at + CHUNK_BYTES) });
  }
  return writeChunks(chunks);
}
