import type { ByteSource } from "../../core/storage";
import { bytesAt } from "./ending";

// Reads the tracks of a file that ffmpeg has just written. Starting ffprobe for it would take as long as a short
// conversion does. Only the layouts that ffmpeg writes are understood.

/** `seconds` is when the track ends. */
export type WrittenTrack = { type: "video" | "audio" | "other"; seconds: number };

type Reader = (file: ByteSource) => Promise<WrittenTrack[]>;

/** A box, chunk or element: its name, and where its content starts and ends. */
type Part = { name: string; start: number; end: number };

/** Reads the part whose header is `head`, and lies at the offset `at`. */
type PartHeader = (head: Buffer, at: number) => Part;

const MAX_OGG_PAGE = 65_307;
const ADTS_RATES = [96000, 88200, 64000, 48000, 44100, 32000, 24000, 22050, 16000, 12000, 11025, 8000, 7350];
const EBML = { segment: "18538067", tracks: "1654ae6b", tags: "1254c367", cluster: "1f43b675", trackType: "83" };

const sound = (seconds: number): WrittenTrack[] => [{ type: "audio", seconds }];
const whole = (file: ByteSource, start = 0): Part => ({ name: "", start, end: file.size });
const contentOf = (file: ByteSource, part: Part | undefined, length: number): Promise<Buffer> =>
  part ? bytesAt(file, part.start, length) : Promise.resolve(Buffer.alloc(length));
const named = (parts: Part[], name: string): Part | undefined => parts.find((part) => part.name === name);

/** The parts inside `parent`, up to the first one that is named `last`. */
async function partsOf(file: ByteSource, parent: Part | undefined, header: PartHeader, last?: string): Promise<Part[]> {
  const parts: Part[] = [];
  for (let at = parent?.start ?? 0; parent && at < parent.end; ) {
    const part = header(await bytesAt(file, at, 16), at);
    parts.push(part);
    if (part.name === last || part.end <= at) break;
    at = part.end;
  }
  return parts;
}

const isoBox: PartHeader = (head, at) => {
  const isLarge = head.readUInt32BE(0) === 1;
  const size = isLarge ? Number(head.readBigUInt64BE(8)) : head.readUInt32BE(0);
  return { name: head.toString("latin1", 4, 8), start: at + (isLarge ? 16 : 8), end: at + size };
};

/** A list is named by its type. */
const riffChunk: PartHeader = (head, at) => {
  const size = head.readUInt32LE(4);
  const nameAt = head.toString("latin1", 0, 4) === "LIST" ? 8 : 0;
  const name = head.toString("latin1", nameAt, nameAt + 4);
  return { name, start: at + (nameAt ? 12 : 8), end: at + 8 + size + (size % 2) };
};

const ebmlElement: PartHeader = (head, at) => {
  const widthAt = (offset: number): number => Math.min(8, Math.clz32(head.readUInt8(offset)) - 23);
  const idBytes = widthAt(0);
  const sizeBytes = widthAt(idBytes);
  const size = BigInt.asUintN(7 * sizeBytes, BigInt(`0x${head.toString("hex", idBytes, idBytes + sizeBytes)}`));
  const start = at + idBytes + sizeBytes;
  return { name: head.toString("hex", 0, idBytes), start, end: start + Number(size) };
};

const wav: Reader = async (file) => {
  const chunks = await partsOf(file, whole(file, 12), riffChunk, "data");
  const bytesPerSecond = (await contentOf(file, named(chunks, "fmt "), 12)).readUInt32LE(8);
  return sound((file.size - (named(chunks, "data")?.start ?? file.size)) / bytesPerSecond);
};

const flac: Reader = async (file) => {
  const head = await bytesAt(file, 0, 26);
  const rate = head.readUIntBE(18, 3) >> 4;
  return sound((head.readUIntBE(21, 5) % 2 ** 36) / rate);
};

/** The first frame, after the ID3 tag, is a Xing header that counts the others. */
const mp3: Reader = async (file) => {
  const tagBytes = (await bytesAt(file, 6, 4)).reduce((size, byte) => size * 128 + byte, 0);
  const frame = await bytesAt(file, 10 + tagBytes, 64);
  const xing = frame.toString("latin1").search(/Xing|Info/);
  if (xing < 0) return sound(Number.NaN);
  const isMpeg1 = (frame.readUInt8(1) & 0x18) === 0x18;
  const isMpeg25 = (frame.readUInt8(1) & 0x18) === 0;
  const baseRate = [44100, 48000, 32000][(frame.readUInt8(2) >> 2) & 3] ?? Number.NaN;
  const rate = baseRate / (isMpeg1 ? 1 : isMpeg25 ? 4 : 2);
  return sound((frame.readUInt32BE(xing + 8) * (isMpeg1 ? 1152 : 576)) / rate);
};

/** The last page says how many samples there are. Opus counts them at 48 kHz. */
const ogg: Reader = async (file) => {
  const head = await bytesAt(file, 28, 16);
  const rate = head.includes("OpusHead") ? 48000 : head.readUInt32LE(12);
  const tail = await bytesAt(file, file.size - MAX_OGG_PAGE, MAX_OGG_PAGE);
  return sound(Number(tail.readBigInt64LE(tail.lastIndexOf("OggS\0") + 6)) / rate);
};

/** ADTS has no header but those of its frames, which hold 1024 samples each. */
const adts: Reader = async (file) => {
  const rate = ADTS_RATES[((await bytesAt(file, 2, 1)).readUInt8(0) >> 2) & 15] ?? Number.NaN;
  let frames = 0;
  for (let offset = 0; offset + 7 <= file.size; ) {
    const block = await bytesAt(file, offset, Math.min(2 ** 20, file.size - offset));
    let at = 0;
    for (; at + 7 <= block.length; frames++) at += Math.max(7, (block.readUIntBE(at + 3, 3) >> 5) & 0x1fff);
    offset += at;
  }
  return sound((frames * 1024) / rate);
};

const isoMedia: Reader = async (file) => {
  const movie = await partsOf(file, named(await partsOf(file, whole(file), isoBox, "moov"), "moov"), isoBox);
  // Version 1 of a header has times of 64 bits.
  const movieHeader = await contentOf(file, named(movie, "mvhd"), 24);
  const timescale = movieHeader.readUInt32BE(movieHeader[0] === 1 ? 20 : 12);
  const tracks: WrittenTrack[] = [];
  for (const track of movie.filter(({ name }) => name === "trak")) {
    const boxes = await partsOf(file, track, isoBox);
    const header = await contentOf(file, named(boxes, "tkhd"), 36);
    const ticks = header[0] === 1 ? Number(header.readBigUInt64BE(28)) : header.readUInt32BE(20);
    const handler = await contentOf(file, named(await partsOf(file, named(boxes, "mdia"), isoBox, "hdlr"), "hdlr"), 12);
    const type = handler.includes("vide") ? "video" : handler.includes("soun") ? "audio" : "other";
    tracks.push({ type, seconds: ticks / timescale });
  }
  return tracks;
};

/** ffmpeg ends each track's tags with its DURATION, in the order of the tracks. */
const matroska: Reader = async (file) => {
  const segment = named(await partsOf(file, whole(file), ebmlElement, EBML.segment), EBML.segment);
  const sections = await partsOf(file, segment, ebmlElement, EBML.cluster);
  const tags = named(sections, EBML.tags);
  const text = (await contentOf(file, tags, tags ? tags.end - tags.start : 0)).toString("latin1");
  const ends = [...text.matchAll(/\x88DURATION\x44\x87.{1,8}?(\d\d+):(\d\d):(\d\d\.\d+)/gs)];
  const tracks: WrittenTrack[] = [];
  for (const entry of await partsOf(file, named(sections, EBML.tracks), ebmlElement)) {
    if (entry.name !== "ae") continue;
    const fields = await partsOf(file, entry, ebmlElement, EBML.trackType);
    const [code] = await contentOf(file, named(fields, EBML.trackType), 1);
    const [, hours, minutes, seconds] = ends[tracks.length] ?? [];
    const type = code === 1 ? "video" : code === 2 ? "audio" : "other";
    tracks.push({ type, seconds: Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds) });
  }
  return tracks;
};

const avi: Reader = async (file) => {
  const headers = named(await partsOf(file, whole(file, 12), riffChunk, "hdrl"), "hdrl");
  const tracks: WrittenTrack[] = [];
  for (const list of await partsOf(file, headers, riffChunk)) {
    if (list.name !== "strl") continue;
    const header = await contentOf(file, named(await partsOf(file, list, riffChunk, "strh"), "strh"), 36);
    const seconds = (header.readUInt32LE(32) * header.readUInt32LE(20)) / header.readUInt32LE(24);
    tracks.push({ type: header.toString("latin1", 0, 4) === "vids" ? "video" : "audio", seconds });
  }
  return tracks;
};

const READERS: Record<string, Reader> = {
  wav,
  flac,
  mp3,
  ogg,
  opus: ogg,
  aac: adts,
  m4a: isoMedia,
  mp4: isoMedia,
  mov: isoMedia,
  mkv: matroska,
  webm: matroska,
  avi,
};

/** A track whose length the file does not tell is endless, so that it is never taken for too short. */
export async function readWrittenTracks(format: string, file: ByteSource): Promise<WrittenTrack[]> {
  const reader = READERS[format];
  if (!reader) throw new Error(`The tracks of ${format} cannot be read.`);
  const tracks = await reader(file);
  return tracks.map(({ type, seconds }) => ({ type, seconds: Number.isFinite(seconds) ? seconds : Number.MAX_VALUE }));
}
