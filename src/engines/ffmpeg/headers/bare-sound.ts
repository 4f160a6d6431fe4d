import type { ByteSource } from "../../../core/storage";
import { bytesAt } from "../ending";
import type { Probe, Stream } from "../probe";

const MPEG1_RATES = [44100, 48000, 32000];
/** What divides those rates in MPEG 2.5, 2 and 1, by the version's number in a frame's header. */
const RATE_DIVISORS: Record<number, number> = { 0: 4, 2: 2, 3: 1 };
const MONO_MODE = 3;

function oneSound(stream: Omit<Stream, "index">): Probe {
  return { streams: [{ index: 0, codec_type: "audio", ...stream }], format: {}, remarks: "" };
}

export async function guessFlac(file: ByteSource): Promise<Probe | undefined> {
  const head = await bytesAt(file, 0, 22);
  // These hold the rate in 20 bits, and then one less than the channels in 3 and than the depth in 5.
  const fields = head.readUInt32BE(18);
  const channels = ((fields >> 9) & 7) + 1;
  const bits = ((fields >> 4) & 31) + 1;
  if (head.toString("latin1", 0, 4) !== "fLaC" || channels > 2) return undefined;
  const depth = { sample_fmt: bits > 16 ? "s32" : "s16", bits_per_raw_sample: `${bits}` };
  return oneSound({ codec_name: "flac", sample_rate: `${fields >>> 12}`, channels, ...depth });
}

/** Reads the first frame's header, which follows any ID3 tag. */
export async function guessMp3(file: ByteSource): Promise<Probe | undefined> {
  const tag = await bytesAt(file, 0, 10);
  const hasTag = tag.toString("latin1", 0, 3) === "ID3";
  const start = hasTag ? 10 + tag.subarray(6).reduce((size, byte) => size * 128 + byte, 0) : 0;
  const frame = await bytesAt(file, start, 4);
  const isLayer3 = (frame.readUInt16BE(0) & 0xffe6) === 0xffe2;
  const baseRate = MPEG1_RATES[(frame.readUInt8(2) >> 2) & 3];
  const divisor = RATE_DIVISORS[(frame.readUInt8(1) >> 3) & 3];
  if (!isLayer3 || !baseRate || !divisor) return undefined;
  const channels = frame.readUInt8(3) >> 6 === MONO_MODE ? 1 : 2;
  return oneSound({ codec_name: "mp3", sample_fmt: "fltp", sample_rate: `${baseRate / divisor}`, channels });
}
