import type { ByteSource } from "../../core/storage";

// ffmpeg takes a cut-off file for a shorter whole one, and exits 0. Most containers say where they should end.

/** Resolves to true if the file is cut off. */
type Check = (source: ByteSource) => Promise<boolean>;

/** Some writers count a header twice, or leave out a last padding byte. */
const SLACK_BYTES = 16;
const MAX_BOXES = 20_000;
const MAX_OGG_PAGE = 65_307;
const MATROSKA_SEGMENT_ID = "18538067";
const ASF_FILE_PROPERTIES_ID = "a1dcab8c47a9cf118ee400c00c205365";
const MPEG_PACK_START = "000001ba";

/** Reads `length` bytes. Past the end of the file they are zeros, so that every field can be read. */
export async function bytesAt(source: ByteSource, offset: number, length: number): Promise<Buffer> {
  return Buffer.concat([await source.read(Math.max(0, offset), length)], length);
}

/** A recorder that writes to a pipe cannot go back to fill in the size, and leaves a huge one. */
const isPlaceholder = (size: number): boolean => (size >= 0x7f00_0000 && size <= 0x8000_00ff) || size >= 0xffff_ff00;

const riff: Check = async (source) => {
  // An AVI over 1 GB is a row of RIFF chunks.
  for (let offset = 0, count = 0; offset < source.size && count < MAX_BOXES; count++) {
    const head = await bytesAt(source, offset, 28);
    const tag = head.toString("latin1", 0, 4);
    if (!["RIFF", "RF64", "FORM"].includes(tag)) return false;
    const size =
      tag === "FORM" ? head.readUInt32BE(4) : tag === "RIFF" ? head.readUInt32LE(4) : Number(head.readBigUInt64LE(20));
    if (isPlaceholder(size)) return false;
    offset += 8 + size + (size % 2);
    if (offset > source.size + SLACK_BYTES) return true;
  }
  return false;
};

const isoMedia: Check = async (source) => {
  for (let offset = 0, count = 0; offset < source.size && count < MAX_BOXES; count++) {
    const head = await bytesAt(source, offset, 16);
    const size = head.readUInt32BE(0) === 1 ? Number(head.readBigUInt64BE(8)) : head.readUInt32BE(0);
    if (size < 8) return false;
    offset += size;
    // Phones append data that only looks like a box that is too long, so only these real boxes count.
    if (offset > source.size) return ["mdat", "moov", "moof"].includes(head.toString("latin1", 4, 8));
  }
  return false;
};

const matroska: Check = async (source) => {
  const head = await bytesAt(source, 0, 256);
  const at = head.indexOf(MATROSKA_SEGMENT_ID, 0, "hex") + 4;
  const width = Math.clz32(head[at] ?? 0) - 23;
  if (at < 4 || width > 8 || at + width > head.length) return false;
  const mask = (1n << BigInt(7 * width)) - 1n;
  const size = BigInt(`0x${head.toString("hex", at, at + width)}`) & mask;
  // A live recording sets every bit of the size, to say that it is unknown.
  return size !== mask && at + width + Number(size) > source.size;
};

const asf: Check = async (source) => {
  const head = await bytesAt(source, 0, 65_536);
  const at = head.indexOf(ASF_FILE_PROPERTIES_ID, 0, "hex");
  if (at < 0 || at + 92 > head.length) return false;
  const isBroadcast = (head.readUInt32LE(at + 88) & 1) === 1;
  return !isBroadcast && Number(head.readBigUInt64LE(at + 40)) > source.size + SLACK_BYTES;
};

/** The last page lists the lengths of its parts, which must all be there. */
const ogg: Check = async (source) => {
  const length = Math.min(source.size, MAX_OGG_PAGE);
  const tail = await bytesAt(source, source.size - length, length);
  const at = tail.lastIndexOf("OggS\0");
  if (at < 0) return false;
  const lacing = tail.subarray(at + 27, at + 27 + (tail[at + 26] ?? 0));
  return at + 27 + (tail[at + 26] ?? 0) + lacing.reduce((sum, size) => sum + size, 0) > tail.length;
};

/** A whole file ends with the size of its last tag. */
const flv: Check = async (source) => {
  const size = (await bytesAt(source, source.size - 4, 4)).readUInt32BE(0);
  if (size > source.size) return true;
  // Some writers leave every such size zero, and some leave the tag's 11-byte header out of it.
  const heads = await bytesAt(source, source.size - 4 - size - 11, 15);
  return size !== 0 && heads.readUIntBE(12, 3) + 11 !== size && heads.readUIntBE(1, 3) !== size;
};

/** A whole file ends with a full packet, of 188, 192 or 204 bytes, or with padding. */
const transportStream: Check = async (source) => {
  const tail = await bytesAt(source, source.size - 1024, Math.min(source.size, 1024));
  const endsOnPacket = (packet: number, sync: number): boolean =>
    [0, 1, 2].every((back) => tail[tail.length - sync - back * packet] === 0x47);
  const isPadded = tail.subarray(-188).every((byte) => byte === 0);
  return (
    tail.length >= 612 && !isPadded && !endsOnPacket(188, 188) && !endsOnPacket(192, 188) && !endsOnPacket(204, 204)
  );
};

/** Follows the packets of the last pack to the end of the file. */
const programStream: Check = async (source) => {
  const tail = await bytesAt(source, source.size - 65_536, Math.min(source.size, 65_536));
  let at = tail.lastIndexOf(MPEG_PACK_START, -1, "hex");
  if (at < 0) return false;
  const isMpeg2 = (tail[at + 4] ?? 0) >> 6 === 1;
  at += isMpeg2 ? 14 + ((tail[at + 13] ?? 0) & 7) : 12;
  while (at + 6 <= tail.length && tail.readUIntBE(at, 3) === 1 && tail.readUInt8(at + 3) > 0xba) {
    at += 6 + tail.readUInt16BE(at + 4);
  }
  return at > tail.length;
};

/** A whole file ends with an empty block, and usually with the closing ";". */
const gif: Check = async (source) => {
  const tail = await bytesAt(source, source.size - 64, Math.min(source.size, 64));
  return !tail.includes("\0;") && tail.at(-1) !== 0;
};

/** The header gives the sound's offset and its length. */
const sunAudio: Check = async (source) => {
  const head = await bytesAt(source, 0, 12);
  const size = head.readUInt32BE(8);
  return !isPlaceholder(size) && head.readUInt32BE(4) + size > source.size + SLACK_BYTES;
};

/** A row of chunks, each with a name and a size of 64 bits. A recording that is not finished has the size -1. */
const coreAudio: Check = async (source) => {
  for (let offset = 8, count = 0; offset < source.size && count < MAX_BOXES; count++) {
    const head = await bytesAt(source, offset, 12);
    const size = Number(head.readBigInt64BE(4));
    if (size < 0) return false;
    offset += 12 + size;
    if (offset > source.size + SLACK_BYTES) return ["data", "pakt"].includes(head.toString("latin1", 0, 4));
  }
  return false;
};

/** The header of a finished file says where its footer starts. It follows a key of 16 bytes and its own length. */
const mxf: Check = async (source) => {
  const head = await bytesAt(source, 0, 256);
  const lengthMark = head.readUInt8(16);
  const fields = 17 + (lengthMark < 0x80 ? 0 : lengthMark - 0x80);
  return Number(head.readBigUInt64BE(fields + 24)) > source.size;
};

/** By the name of the ffmpeg demuxer, so that all the formats of one container share a check. */
const CHECKS: Record<string, Check> = {
  wav: riff,
  aiff: riff,
  avi: riff,
  mov: isoMedia,
  matroska,
  asf,
  ogg,
  flv,
  mpegts: transportStream,
  mpeg: programStream,
  gif,
  au: sunAudio,
  caf: coreAudio,
  mxf,
};

/** Reads only sizes, in a few small reads. The formats that state none are judged by what ffmpeg reports. */
export async function endsEarly(demuxer: string, source: ByteSource): Promise<boolean> {
  return (await CHECKS[demuxer]?.(source)) ?? false;
}

const RIFF_HEADER_BYTES = 12;
const CHUNK_HEADER_BYTES = 8;
/** Fewer bytes than this after a WAV's sound are padding or a stray tag. */
const LEAST_SOUND_BYTES = 4096;

/** A recorder that crashes leaves the length that it last wrote, and ffmpeg stops there. This counts what follows. */
export async function uncountedWavBytes(source: ByteSource): Promise<number> {
  if ((await bytesAt(source, 0, 4)).toString("latin1") !== "RIFF") return 0;
  for (let offset = RIFF_HEADER_BYTES, count = 0; offset < source.size && count < MAX_BOXES; count++) {
    const head = await bytesAt(source, offset, CHUNK_HEADER_BYTES);
    const size = head.readUInt32LE(4);
    offset += CHUNK_HEADER_BYTES + size;
    if (head.toString("latin1", 0, 4) !== "data") {
      offset += size % 2;
      continue;
    }
    // With a length of zero, ffmpeg reads to the end of the file.
    const rest = source.size - offset;
    if (size === 0 || rest < LEAST_SOUND_BYTES) return 0;
    const next = await bytesAt(source, offset, LEAST_SOUND_BYTES);
    // Writers differ in whether they pad an odd length.
    const hasChunk = [0, size % 2].some(
      (at) => /^[\w ]{4}/.test(next.toString("latin1", at, at + 4)) && next.readUInt32LE(at + 4) <= rest,
    );
    const hasTag = /^\0?(ID3|TAG|APETAGEX)/.test(next.toString("latin1", 0, 9));
    const last = await bytesAt(source, source.size - LEAST_SOUND_BYTES, LEAST_SOUND_BYTES);
    const isPadding = !next.some(Boolean) && !last.some(Boolean);
    return hasChunk || hasTag || isPadding ? 0 : rest;
  }
  return 0;
}
