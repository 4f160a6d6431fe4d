import type { Kind } from "./names";
import { hasMark, type Probe } from "./probe";

const MAX_ASF_HEADER_BYTES = 4 * 1024 * 1024;
const ASF_VIDEO = Buffer.from("c0ef19bc4d5bcf11a8fd00805f5c442b", "hex");
const ASF_AUDIO = Buffer.from("409e69f84d5bcf11a8fd00805f5c442b", "hex");

export async function asfKind(probe: Probe): Promise<Kind> {
  const length = probe.head.length >= 20 ? probe.head.readUInt32LE(16) : 0;
  const header = await probe.read(0, Math.min(length, MAX_ASF_HEADER_BYTES));
  if (header.includes(ASF_VIDEO)) return "wmv";
  if (header.length === length && header.includes(ASF_AUDIO)) return "wma";
  return probe.claimed("wma", "wmv") ?? "wmv";
}

/** Every stream of an Ogg file names its codec on a page of its own at the start. */
export function oggKind({ head, claimed }: Probe): Kind {
  const codecs: string[] = [];
  for (let at = 0; at >= 0 && hasMark(head, "OggS\0\x02", at); at = head.indexOf("OggS", at + 4)) {
    const packet = at + 27 + (head[at + 26] ?? 0);
    codecs.push(head.toString("latin1", packet, packet + 8));
  }
  if (codecs.some((codec) => /^(.theora|.video|OVP80|BBCD)/s.test(codec))) return "video/ogg";
  if (codecs.includes("OpusHead")) return "opus";
  return codecs.some((codec) => codec.length === 8) ? "ogg" : (claimed("ogg", "opus") ?? "ogg");
}

/** The bytes that follow any ID3 tags and their padding. Cover art makes a tag as long as it likes. */
export async function afterId3(probe: Probe): Promise<Buffer> {
  let [offset, bytes] = [0, probe.head];
  for (let tags = 0; tags < 8 && bytes.length >= 10 && hasMark(bytes, "ID3"); tags++) {
    const footer = (bytes.readUInt8(5) & 0x10) === 0 ? 0 : 10;
    offset += 10 + footer + bytes.subarray(6, 10).reduce((size, byte) => size * 128 + (byte & 0x7f), 0);
    bytes = await probe.read(offset, 8192);
  }
  return bytes.subarray(Math.max(0, bytes.findIndex(Boolean)));
}

const MPEG1_KBITS = [0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320];
const MPEG2_KBITS = [0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160];

function mp3FrameLength(bytes: Buffer, at: number): number {
  const [flags, rates] = [bytes[at + 1] ?? 0, bytes[at + 2] ?? 0];
  if (bytes[at] !== 0xff || (flags & 0xe6) !== 0xe2) return 0;
  const version = (flags >> 3) & 3;
  const kbits = (version === 3 ? MPEG1_KBITS : MPEG2_KBITS)[rates >> 4];
  const hertz = [44100, 48000, 32000][(rates >> 2) & 3];
  if (!kbits || !hertz || version === 1) return 0;
  return Math.floor(((version === 0 ? 288_000 : 144_000) * kbits) / hertz) + ((rates >> 1) & 1);
}

function adtsFrameLength(bytes: Buffer, at: number): number {
  if (bytes[at] !== 0xff || at + 6 > bytes.length || (bytes.readUInt8(at + 1) & 0xf6) !== 0xf0) return 0;
  return (bytes.readUIntBE(at + 3, 3) >> 5) & 0x1fff;
}

type Stream = { kind: Kind; run: number; frameLength(bytes: Buffer, at: number): number };

const STREAMS: Stream[] = [
  ...[188, 192, 204].map(
    (length): Stream => ({
      kind: "ts",
      run: 8,
      frameLength: (bytes, at) => (bytes[at] === 0x47 && bytes[at + 1] !== 0x47 ? length : 0),
    }),
  ),
  { kind: "mp3", run: 4, frameLength: mp3FrameLength },
  { kind: "aac", run: 4, frameLength: adtsFrameLength },
];

/** A recording of a broadcast starts in the middle of a frame, so this looks for a run of whole ones. */
export function streamKind(bytes: Buffer): Kind | undefined {
  for (let start = 0; start < Math.min(bytes.length, 8192); start++) {
    for (const { kind, run, frameLength } of STREAMS) {
      for (let at = start, frames = 1; frameLength(bytes, at) > 0; at += frameLength(bytes, at)) {
        if (frames++ === run) return kind;
      }
    }
  }
  return undefined;
}
