import type { OptionValues } from "../../core/records";
import type { FormatId } from "../formats";
import type { Engine, OptionSpec } from "../route";

export const AUDIO_SOURCES: readonly FormatId[] = [
  "mp3",
  "wav",
  "ogg",
  "opus",
  "flac",
  "aac",
  "m4a",
  "aiff",
  "wma",
  "amr",
  "ac3",
];
export const VIDEO_SOURCES: readonly FormatId[] = [
  "mp4",
  "mov",
  "mkv",
  "webm",
  "avi",
  "wmv",
  "flv",
  "mpeg",
  "ts",
  "3gp",
];

export function encoder(name: string): Engine {
  return { id: `ffmpeg:${name}`, package: `ffmpeg (with the ${name} encoder)` };
}

const seconds = (key: string, label: string, help: string): OptionSpec => ({
  key,
  label,
  group: "Trim",
  help,
  type: "number",
  min: 0,
  max: 1_000_000,
  step: 0.001,
});

export const TRIM_START = seconds("trim_start", "Start", "Seconds from the start of the source.");
export const TRIM_END = seconds("trim_end", "End", "Seconds from the start of the source, not from trim_start.");

export function checkTrim({ trim_start = 0, trim_end }: OptionValues): { key: string; problem: string } | undefined {
  if (trim_end === undefined || trim_end > trim_start) return undefined;
  return { key: "trim_end", problem: `later than trim_start, which is ${trim_start}` };
}
