import type { OptionValues } from "../../core/records";
import { type OptionFault, option, type Presets } from "./spec";

/** The longest side of a picture that is encoded. */
export const MAX_VIDEO_SIDE = 8192;

export const LOSSY_AUDIO_PRESETS: Presets = [
  { id: "web", label: "Web", params: {} },
  { id: "low", label: "Low", params: {} },
  { id: "high", label: "High", params: {} },
  { id: "very-high", label: "Very high", params: {} },
];

export const VIDEO_PRESETS: Presets = [
  { id: "web", label: "Web", params: {} },
  { id: "high", label: "High quality", params: {} },
  { id: "small", label: "Small", params: {} },
];

/** ffmpeg's settings depend on the source as well, so it is told the preset's id instead of parameters. */
export const MEDIA_PRESET = option({
  key: "preset",
  label: "Preset",
  group: "Output",
  help: "How much size is spent on quality.",
  type: "enum",
  values: ["web", "low", "high", "very-high", "standard", "lossless", "small"],
  default: "web",
});

const SECONDS = { group: "Trim", type: "number", min: 0, max: 1_000_000, step: 0.001 } as const;

export const TRIM_START = option({
  ...SECONDS,
  key: "trim_start",
  label: "Start",
  help: "Seconds from the start of the source.",
});

export const TRIM_END = option({
  ...SECONDS,
  key: "trim_end",
  label: "End",
  help: "Seconds from the start of the source, not from trim_start.",
});

export function checkTrim({ trim_start = 0, trim_end }: OptionValues): OptionFault | undefined {
  if (trim_end === undefined || trim_end > trim_start) return undefined;
  return { key: "trim_end", problem: `later than trim_start, which is ${trim_start}` };
}

export const CHANNELS = option({
  key: "channels",
  label: "Channels",
  group: "Sound",
  help: "Mixes to mono or stereo. Without it, the source's channels are kept.",
  type: "enum",
  values: ["mono", "stereo"],
});

export const NORMALIZE = option({
  key: "normalize",
  label: "Normalize",
  group: "Sound",
  help: "Sets the loudness to -16 LUFS (EBU R128).",
  type: "boolean",
  default: "false",
});

const SIDE = {
  group: "Resize",
  help: "In pixels, after rotation. The aspect ratio is kept: with both width and height, the picture fits inside them.",
  type: "integer",
  min: 2,
  max: MAX_VIDEO_SIDE,
} as const;

export const VIDEO_WIDTH = option({ ...SIDE, key: "width", label: "Width" });
export const VIDEO_HEIGHT = option({ ...SIDE, key: "height", label: "Height" });

export const FPS = option({
  key: "fps",
  label: "Frame rate",
  group: "Output",
  help: "Frames a second. Frames are dropped or repeated, and the speed stays the same.",
  type: "number",
  min: 0.1,
  max: 240,
  step: 0.001,
});

export const MUTE = option({
  key: "mute",
  label: "Mute",
  group: "Output",
  help: "Leave out all sound.",
  type: "boolean",
});
