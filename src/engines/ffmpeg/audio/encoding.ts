import type { EngineWarning } from "../../../core/warnings";
import type { PlanPart } from "../plan";
import type { Stream } from "../probe";
import { type Codec, mixChannels } from "./channels";

export type LossyCodec = Exclude<Codec, "flac" | "pcm">;
export type Quality = "low" | "web" | "high" | "very-high";

/** A stream as a codec can hold it, and the filters that make it so. */
export type Shape = { channels: number; rate: number; filters: string[]; warnings: EngineWarning[] };

const MP3_RATES = [8000, 11025, 12000, 16000, 22050, 24000, 32000, 44100, 48000];
const AAC_RATES = [...MP3_RATES, 64000, 88200, 96000];

/** The bit rates for stereo at 44.1 kHz and above. Those of Vorbis are the averages of its quality levels. */
const KILOBITS: Record<LossyCodec, Record<Quality, number>> = {
  mp3: { low: 96, web: 160, high: 256, "very-high": 320 },
  aac: { low: 80, web: 128, high: 192, "very-high": 256 },
  opus: { low: 48, web: 96, high: 160, "very-high": 256 },
  vorbis: { low: 80, web: 128, high: 192, "very-high": 256 },
};
const VORBIS_LEVELS: Record<Quality, number> = { low: 1, web: 4, high: 6, "very-high": 8 };
const MP3_KILOBITS = [16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320];
const ENCODERS: Record<LossyCodec, string> = { mp3: "libmp3lame", aac: "aac", opus: "libopus", vorbis: "libvorbis" };

const rateOf = (stream: Stream): number => Number(stream.sample_rate) || 48000;

/** The source's rate if the codec has it, else the next one up, else the highest that divides it. */
function fitRate(rate: number, codec: Codec): number {
  if (codec === "pcm") return rate;
  if (codec === "opus") return 48000;
  if (codec === "flac") return rate <= 655_350 ? rate : 384_000;
  if (codec === "vorbis") return Math.min(Math.max(rate, 8000), 192_000);
  const rates = codec === "mp3" ? MP3_RATES : AAC_RATES;
  return rates.find((held) => held >= rate) ?? rates.findLast((held) => held >= 44100 && rate % held === 0) ?? 48000;
}

export function shapeAudio(stream: Stream, codec: Codec, wantedChannels?: string): Shape {
  const { channels, layout, filters, warnings } = mixChannels(stream, codec, wantedChannels);
  const rate = fitRate(rateOf(stream), codec);
  if (rate < rateOf(stream)) {
    const message = `The sample rate was lowered from ${rateOf(stream)} Hz to ${rate} Hz, which ${codec} can hold.`;
    warnings.push({ code: "sample_rate_reduced", message });
  }
  // Left alone, a floating-point downmix adds its channels up past full scale.
  const resample = [`aresample=${rate}:rematrix_maxval=1`, ...(layout ? [`aformat=channel_layouts=${layout}`] : [])];
  return { channels, rate, filters: [...filters, ...resample], warnings };
}

/** In bits a second. Fewer channels and a narrower band need fewer, and encoders refuse too many. */
export function bitRate(stream: Stream, codec: LossyCodec, quality: Quality, { channels, rate }: Shape): number {
  const band = Math.min(1, Math.min(rate, rateOf(stream)) / 44100) ** 0.6;
  const kilobits = Math.max(16, KILOBITS[codec][quality] * (channels / 2) ** 0.85 * band);
  if (codec === "aac") return Math.round(Math.min(kilobits * 1000, 5 * rate * channels));
  if (codec !== "mp3") return Math.round(kilobits) * 1000;
  // Each version of MPEG audio has its own sample rates, and its own range of bit rates.
  const least = rate < 32000 ? 16 : 32;
  const most = rate < 16000 ? 64 : rate < 32000 ? 160 : 320;
  return (MP3_KILOBITS.find((step) => step >= Math.max(least, Math.min(kilobits, most))) ?? most) * 1000;
}

/** The encoder and its settings, without the shape's filters. */
export function encoderArguments(
  stream: Stream,
  codec: LossyCodec,
  quality: Quality,
  shape: Shape,
  outputIndex: number,
): string[] {
  const at = `:a:${outputIndex}`;
  // libvorbis takes a bit rate only within a narrow range for each sample rate, but any quality level.
  const amount =
    codec === "vorbis"
      ? [`-q${at}`, `${VORBIS_LEVELS[quality]}`]
      : [`-b${at}`, `${bitRate(stream, codec, quality, shape)}`];
  const surround = codec === "opus" && shape.channels > 2 ? [`-mapping_family${at}`, "1"] : [];
  return [`-c${at}`, ENCODERS[codec], ...amount, ...surround];
}

/** Arguments that touch only the output's audio stream number `outputIndex`. `firstFilters` get the decoded sound. */
export function encodeAudio(
  stream: Stream,
  codec: LossyCodec,
  quality: Quality,
  outputIndex: number,
  firstFilters: string[],
): PlanPart {
  const shape = shapeAudio(stream, codec);
  const filter = [`-filter:a:${outputIndex}`, [...firstFilters, ...shape.filters].join(",")];
  return {
    args: [...filter, ...encoderArguments(stream, codec, quality, shape, outputIndex)],
    warnings: shape.warnings,
  };
}
