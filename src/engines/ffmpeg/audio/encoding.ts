import { invalidOption } from "../../../catalog/options/accept";
import { AAC_RATES, HIGHEST_VORBIS_RATE, MP3_RATES, mp3Kilobits } from "../../../catalog/options/sound";
import type { EngineWarning } from "../../../core/warnings";
import type { Stream } from "../probe";
import { type Codec, mixChannels } from "./channels";

export type LossyCodec = Exclude<Codec, "flac" | "pcm">;
export type Quality = "low" | "web" | "high" | "very-high";

/** A stream as a codec can hold it, and the filters that make it so. */
export type Shape = { channels: number; rate: number; filters: string[]; warnings: EngineWarning[] };

/** What a request says of the sound. `bitrate` is in kbit/s. */
export type WantedSound = { channels?: string; sample_rate?: number; bitrate?: number };

/** The bit rates for stereo at 44.1 kHz and above. Those of Vorbis are the averages of its quality levels. */
const KILOBITS: Record<LossyCodec, Record<Quality, number>> = {
  mp3: { low: 96, web: 160, high: 256, "very-high": 320 },
  aac: { low: 80, web: 128, high: 192, "very-high": 256 },
  opus: { low: 48, web: 96, high: 160, "very-high": 256 },
  vorbis: { low: 80, web: 128, high: 192, "very-high": 256 },
};
const VORBIS_LEVELS: Record<Quality, number> = { low: 1, web: 4, high: 6, "very-high": 8 };
const ENCODERS: Record<LossyCodec, string> = { mp3: "libmp3lame", aac: "aac", opus: "libopus", vorbis: "libvorbis" };

const rateOf = (stream: Stream): number => Number(stream.sample_rate) || 48000;

/** The source's rate if the codec has it, else the next one up, else the highest that divides it. */
function fitRate(rate: number, codec: Codec, kilobits?: number): number {
  if (codec === "pcm") return rate;
  if (codec === "opus") return 48000;
  if (codec === "flac") return rate <= 655_350 ? rate : 384_000;
  if (codec === "vorbis") return Math.min(Math.max(rate, 8000), HIGHEST_VORBIS_RATE);
  const rates =
    codec === "mp3" ? MP3_RATES.filter((held) => !kilobits || mp3Kilobits(held).includes(kilobits)) : AAC_RATES;
  const dividing = rates.findLast((held) => held >= 22050 && rate % held === 0);
  return rates.find((held) => held >= rate) ?? dividing ?? Math.min(48000, Math.max(...rates));
}

export function shapeAudio(stream: Stream, codec: Codec, wanted: WantedSound = {}): Shape {
  const { channels, layout, filters, warnings } = mixChannels(stream, codec, wanted.channels);
  const rate = wanted.sample_rate ?? fitRate(rateOf(stream), codec, wanted.bitrate);
  if (!wanted.sample_rate && rate < rateOf(stream)) {
    const condition = wanted.bitrate ? ` at ${wanted.bitrate} kbit/s` : "";
    const message = `The sample rate was lowered from ${rateOf(stream)} Hz to ${rate} Hz, which ${codec} can hold${condition}.`;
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
  const steps = mp3Kilobits(rate);
  return (steps.find((step) => step >= kilobits) ?? Math.max(...steps)) * 1000;
}

/** The encoder and its settings, without the shape's filters. `amount` is a quality, or kbit/s. */
export function encoderArguments(
  stream: Stream,
  codec: LossyCodec,
  amount: Quality | number,
  shape: Shape,
  outputIndex: number,
): string[] {
  const at = `:a:${outputIndex}`;
  const surround = codec === "opus" && shape.channels > 2 ? [`-mapping_family${at}`, "1"] : [];
  const encoder = [`-c${at}`, ENCODERS[codec], ...surround];
  if (typeof amount === "number") {
    // Left alone, Opus strays far from its bit rate on sound that is easy or hard.
    return [...encoder, `-b${at}`, `${amount * 1000}`, ...(codec === "opus" ? [`-vbr${at}`, "constrained"] : [])];
  }
  // libvorbis takes a bit rate only within a narrow range for each sample rate, but any quality level.
  if (codec === "vorbis") return [...encoder, `-q${at}`, `${VORBIS_LEVELS[amount]}`];
  return [...encoder, `-b${at}`, `${bitRate(stream, codec, amount, shape)}`];
}

/** Throws if the codec cannot spend that much on this sound. Its encoder would fail, or quietly spend less. */
export function requireHeldBitRate(codec: Codec, kilobits: number, { channels, rate }: Shape): void {
  const most =
    codec === "opus" ? 256 * channels : codec === "aac" ? Math.floor((6 * rate * channels) / 1000) : Infinity;
  if (kilobits <= most) return;
  const sound = `${channels === 1 ? "one channel" : `${channels} channels`} at ${rate} Hz`;
  throw invalidOption({ key: "bitrate", problem: `at most ${most}, which is all that ${codec} holds for ${sound}` });
}
