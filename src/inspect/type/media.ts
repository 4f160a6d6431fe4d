import { libraryMayUnpack, libraryType } from "./library";
import type { FileType } from "./media-types";
import type { Probe } from "./probe";
import { hasMark } from "./signatures";

const MAX_ASF_HEADER_BYTES = 4 * 1024 * 1024;
const MAX_ID3_TAGS = 8;
const ID3_HEADER_BYTES = 10;
const FRAME_SEARCH_BYTES = 8192;

/** The GUIDs by which an ASF header names the types of its streams. */
const ASF_VIDEO = Buffer.from("c0ef19bc4d5bcf11a8fd00805f5c442b", "hex");
const ASF_AUDIO = Buffer.from("409e69f84d5bcf11a8fd00805f5c442b", "hex");

export function matroskaType({ head }: Probe): FileType {
  return head.subarray(0, 64).includes("webm") ? "webm" : "mkv";
}

export async function asfType(probe: Probe): Promise<FileType> {
  const length = probe.head.length >= 20 ? probe.head.readUInt32LE(16) : 0;
  const header = await probe.read(0, Math.min(length, MAX_ASF_HEADER_BYTES));
  if (header.includes(ASF_VIDEO)) return "wmv";
  if (header.length === length && header.includes(ASF_AUDIO)) return "wma";
  return probe.claimed("wma", "wmv") ?? "wmv";
}

/** Every stream of an Ogg file names its codec on a page of its own at the start. */
export function oggType({ head, claimed }: Probe): FileType {
  const codecs: string[] = [];
  for (let at = 0; at >= 0 && hasMark(head, "OggS\0\x02", at); at = head.indexOf("OggS", at + 4)) {
    // A page's header has 27 bytes, the last of which counts the bytes of a table that follows it.
    const packet = at + 27 + (head[at + 26] ?? 0);
    codecs.push(head.toString("latin1", packet, packet + 8));
  }
  if (codecs.some((codec) => /^(.theora|.video|OVP80|BBCD)/s.test(codec))) return "ogv";
  if (codecs.includes("OpusHead")) return "opus";
  return codecs.some((codec) => codec.length === 8) ? "ogg" : (claimed("ogg", "opus") ?? "ogg");
}

/** The bytes that follow any ID3 tags and their padding. Cover art makes a tag as long as it likes. */
async function afterId3(probe: Probe): Promise<Buffer> {
  let offset = 0;
  let bytes = probe.head;
  for (let tags = 0; tags < MAX_ID3_TAGS && bytes.length >= ID3_HEADER_BYTES && hasMark(bytes, "ID3"); tags++) {
    const footerBytes = (bytes.readUInt8(5) & 0x10) === 0 ? 0 : ID3_HEADER_BYTES;
    // The size is written with seven bits in each of four bytes.
    const bodyBytes = bytes.subarray(6, 10).reduce((size, byte) => size * 128 + (byte & 0x7f), 0);
    offset += ID3_HEADER_BYTES + bodyBytes + footerBytes;
    bytes = await probe.read(offset, FRAME_SEARCH_BYTES);
  }
  return bytes.subarray(Math.max(0, bytes.findIndex(Boolean)));
}

export async function id3TaggedType(probe: Probe): Promise<FileType> {
  const audio = await afterId3(probe);
  const marked = libraryMayUnpack(audio) ? undefined : await libraryType(audio);
  if (marked && /^(mp3|aac|flac|ac3|wav|ape|wv|audio\/.*)$/.test(marked)) return marked;
  return streamType(audio) ?? probe.claimed("mp3", "aac", "flac", "ac3") ?? "mp3";
}

const MPEG1_KBITS = [0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320];
const MPEG2_KBITS = [0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160];

function mp3FrameLength(bytes: Buffer, at: number): number {
  const flags = bytes[at + 1] ?? 0;
  const rates = bytes[at + 2] ?? 0;
  if (bytes[at] !== 0xff || (flags & 0xe6) !== 0xe2) return 0;
  // 3 is MPEG 1, 2 is MPEG 2, 0 is MPEG 2.5, and 1 is not used.
  const version = (flags >> 3) & 3;
  const kbits = (version === 3 ? MPEG1_KBITS : MPEG2_KBITS)[rates >> 4];
  const hertz = [44100, 48000, 32000][(rates >> 2) & 3];
  if (!kbits || !hertz || version === 1) return 0;
  return Math.floor(((version === 0 ? 288_000 : 144_000) * kbits) / hertz) + ((rates >> 1) & 1);
}

const LAYER_TWO_KBITS = [0, 32, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 384];

function mp2FrameLength(bytes: Buffer, at: number): number {
  const flags = bytes[at + 1] ?? 0;
  const rates = bytes[at + 2] ?? 0;
  if (bytes[at] !== 0xff || (flags & 0xf6) !== 0xf4) return 0;
  const isMpeg1 = (flags & 0x08) !== 0;
  const kbits = (isMpeg1 ? LAYER_TWO_KBITS : MPEG2_KBITS)[rates >> 4];
  const hertz = [44100, 48000, 32000][(rates >> 2) & 3];
  if (!kbits || !hertz) return 0;
  return Math.floor(((isMpeg1 ? 144_000 : 288_000) * kbits) / hertz) + ((rates >> 1) & 1);
}

/** The layers of MPEG audio share a media type, and only their frames tell them apart. */
export async function isLayerTwo(probe: Probe): Promise<boolean> {
  return mp2FrameLength(await afterId3(probe), 0) > 0;
}

function adtsFrameLength(bytes: Buffer, at: number): number {
  if (bytes[at] !== 0xff || at + 6 > bytes.length || (bytes.readUInt8(at + 1) & 0xf6) !== 0xf0) return 0;
  return (bytes.readUIntBE(at + 3, 3) >> 5) & 0x1fff;
}

/** A format that is only a series of frames. */
type Stream = {
  type: FileType;
  /** How many frames in a row are too many to be chance. */
  framesNeeded: number;
  /** 0 if no frame starts there. */
  frameLength(bytes: Buffer, at: number): number;
};

function transportStream(packetBytes: number): Stream {
  const syncByte = 0x47;
  return {
    type: "ts",
    framesNeeded: 8,
    frameLength: (bytes, at) => (bytes[at] === syncByte && bytes[at + 1] !== syncByte ? packetBytes : 0),
  };
}

const STREAMS: Stream[] = [
  ...[188, 192, 204].map(transportStream),
  { type: "mp3", framesNeeded: 4, frameLength: mp3FrameLength },
  { type: "mp2", framesNeeded: 4, frameLength: mp2FrameLength },
  { type: "aac", framesNeeded: 4, frameLength: adtsFrameLength },
];

function hasFramesAt(bytes: Buffer, start: number, stream: Stream): boolean {
  let at = start;
  for (let frames = 0; frames < stream.framesNeeded; frames++) {
    const length = stream.frameLength(bytes, at);
    if (length === 0) return false;
    at += length;
  }
  return true;
}

/** A recording of a broadcast starts in the middle of a frame, so this looks for a run of whole ones. */
export function streamType(bytes: Buffer): FileType | undefined {
  for (let start = 0; start < Math.min(bytes.length, FRAME_SEARCH_BYTES); start++) {
    const stream = STREAMS.find((candidate) => hasFramesAt(bytes, start, candidate));
    if (stream) return stream.type;
  }
  return undefined;
}
