import { crc32, deflateSync } from "node:zlib";
import { damaged } from "../faults";
import type { Size } from "../picture";
import type { ReadAt } from "./bytes";

export type Chunk = { type: string; data: Uint8Array };

const SIGNATURE = Buffer.from("\x89PNG\r\n\x1a\n", "latin1");

export const isPng = (bytes: Uint8Array): boolean => SIGNATURE.equals(bytes.subarray(0, SIGNATURE.length));

/** Looks only at the chunk headers before the pixels, which is where an animation must announce itself. */
export function isAnimatedPng(read: ReadAt): boolean {
  for (let at = SIGNATURE.length, head = read(at, 8); head; head = read(at, 8)) {
    const type = head.toString("latin1", 4);
    if (type === "acTL" || type === "IDAT") return type === "acTL";
    at += head.readUInt32BE(0) + 12;
  }
  return false;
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

export function writeChunks(chunks: readonly Chunk[]): Buffer {
  const parts = [...chunks, { type: "IEND", data: new Uint8Array() }].flatMap(({ type, data }) => {
    const head = Buffer.alloc(8);
    const checksum = Buffer.alloc(4);
    head.writeUInt32BE(data.length);
    head.write(type, 4, "latin1");
    checksum.writeUInt32BE(data.length > 0 ? crc32(data, crc32(type)) : crc32(type));
    return [head, data, checksum];
  });
  return Buffer.concat([SIGNATURE, ...parts]);
}

export type Raster = Size & {
  hasAlpha: boolean;
  bits: 8 | 16;
  /** RGB or RGBA samples, big-endian. */
  row(y: number): Uint8Array;
};

export type Attachments = { profile?: Uint8Array; exif?: Uint8Array; xmp?: string };

const CHUNK_BYTES = 2 ** 20;

/** An uncompressed PNG: raw pixels cannot take a colour profile or tags into sharp, but this can. */
export function wrapAsPng(raster: Raster, { profile, exif, xmp }: Attachments): Buffer {
  const { width, height, hasAlpha, bits } = raster;
  const header = Buffer.alloc(13);
  header.writeUInt32BE(width, 0);
  header.writeUInt32BE(height, 4);
  header.set([bits, hasAlpha ? 6 : 2], 8);
  const chunks: Chunk[] = [{ type: "IHDR", data: header }];
  if (profile) chunks.push({ type: "iCCP", data: Buffer.concat([Buffer.from("icc\0\0"), deflateSync(profile)]) });
  if (exif) chunks.push({ type: "eXIf", data: exif });
  if (xmp) chunks.push({ type: "iTXt", data: Buffer.from(`XML:com.adobe.xmp\0\0\0\0\0${xmp}`) });

  const rowBytes = (width * (hasAlpha ? 4 : 3) * bits) / 8;
  const rows = Buffer.alloc((rowBytes + 1) * height);
  for (let y = 0; y < height; y++) rows.set(raster.row(y).subarray(0, rowBytes), y * (rowBytes + 1) + 1);
  const stored = deflateSync(rows, { level: 0, chunkSize: CHUNK_BYTES });
  for (let at = 0; at < stored.length; at += CHUNK_BYTES) {
    chunks.push({ type: "IDAT", data: stored.subarray(at, at + CHUNK_BYTES) });
  }
  return writeChunks(chunks);
}
