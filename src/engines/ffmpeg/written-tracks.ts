import type { ByteSource } from "../../core/storage";
import { AAC_RATE_CODES, contentOf, ebmlElement, isoBox, named, partsOf, riffChunk, whole } from "./container-parts";
import { bytesAt } from "./ending";

// Reads the tracks of a file that ffmpeg has just written. Starting ffprobe for it would take as long as a short
// conversion does. Only the layouts that ffmpeg writes are understood.

/** `seconds` is when the track ends. */
export type WrittenTrack = { type: "video" | "audio" | "other"; seconds: number };

type Reader = (file: ByteSource) => Promise<WrittenTrack[]>;

const MAX_OGG_PAGE = 65_307;
const EBML = { segment: "18538067", tracks: "1654ae6b", tags: "1254c367", cluster: "1f43b675", trackType: "83" };

const sound = (seconds: number): WrittenTrack[] => [{ type: "audio", seconds }];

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
  const rate = AAC_RATE_CODES[((await bytesAt(file, 2, 1)).readUInt8(0) >> 2) & 15] ?? Number.NaN;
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
