import type { OptionValues } from "../../core/records";
import { type OptionFault, option } from "./spec";

export const BITRATE = option({
  key: "bitrate",
  label: "Bit rate",
  group: "Sound",
  help: "In kbit/s, for all channels together. It replaces the preset's.",
  type: "integer",
  min: 6,
  max: 2048,
});

export const SAMPLE_RATE = option({
  key: "sample_rate",
  label: "Sample rate",
  group: "Sound",
  help: "In Hz. Without it, the source's rate is kept where the target holds it.",
  type: "integer",
  min: 8000,
  max: 384_000,
});

export const TRACK = option({
  key: "track",
  label: "Track",
  group: "Sound",
  help: "Which sound track to take, counted from 1. Without it, the default one is taken.",
  type: "integer",
  min: 1,
  max: 1000,
});

export const MP3_RATES = [8000, 11025, 12000, 16000, 22050, 24000, 32000, 44100, 48000];
export const AAC_RATES = [...MP3_RATES, 64000, 88200, 96000];
const OPUS_RATES = [8000, 12000, 16000, 24000, 48000];
const SAMPLE_RATES: Record<string, number[]> = { mp3: MP3_RATES, aac: AAC_RATES, m4a: AAC_RATES, opus: OPUS_RATES };

export const HIGHEST_VORBIS_RATE = 192_000;

/** ffmpeg's AAC encoder spends about this much, however little it is asked for. */
const LEAST_AAC_KILOBITS = 16;

/** Each version of MPEG audio has its own sample rates, and its own bit rates. */
export function mp3Kilobits(rate: number): number[] {
  if (rate < 16000) return [8, 16, 24, 32, 40, 48, 56, 64];
  if (rate < 32000) return [8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160];
  return [32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320];
}

/** Finds what the target's codec cannot do, whatever the source is. */
export function checkSound(target: string, { bitrate, sample_rate }: OptionValues): OptionFault | undefined {
  const rate = sample_rate === undefined ? undefined : Number(sample_rate);
  const rates = SAMPLE_RATES[target];
  if (rate && rates && !rates.includes(rate)) {
    return { key: "sample_rate", problem: `one that ${target} holds: ${rates.join(", ")}` };
  }
  if (rate && target === "ogg" && rate > HIGHEST_VORBIS_RATE) {
    return { key: "sample_rate", problem: `at most ${HIGHEST_VORBIS_RATE} for ogg` };
  }
  if (typeof bitrate !== "number") return undefined;
  if ((target === "aac" || target === "m4a") && bitrate < LEAST_AAC_KILOBITS) {
    return { key: "bitrate", problem: `at least ${LEAST_AAC_KILOBITS} for ${target}` };
  }
  if (target !== "mp3") return undefined;
  const held = [...new Set((rate ? [rate] : MP3_RATES).flatMap(mp3Kilobits))];
  if (held.includes(bitrate)) return undefined;
  return { key: "bitrate", problem: `one that mp3 holds${rate ? ` at ${rate} Hz` : ""}: ${held.join(", ")}` };
}
