import type { FormatId } from "../formats";
import { type OptionSpec, type Route, STANDARD_PRESET } from "../route";
import { AUDIO_SOURCES, checkTrim, encoder, TRIM_END, TRIM_START, VIDEO_SOURCES } from "./media";

const LOSSY: Route["presets"] = [
  { id: "web", label: "Web", params: {} },
  { id: "low", label: "Low", params: {} },
  { id: "high", label: "High", params: {} },
  { id: "very-high", label: "Very high", params: {} },
];

const OPTIONS: readonly OptionSpec[] = [
  {
    key: "channels",
    label: "Channels",
    group: "Sound",
    help: "Mixes to mono or stereo. Without it, the source's channels are kept.",
    type: "enum",
    values: ["mono", "stereo"],
  },
  {
    key: "normalize",
    label: "Normalize",
    group: "Sound",
    help: "Sets the loudness to -16 LUFS (EBU R128).",
    type: "boolean",
    default: "false",
  },
  TRIM_START,
  TRIM_END,
];

function route(target: FormatId, encoderName: string, presets: Route["presets"]): Route {
  return {
    family: "audio",
    sources: [...AUDIO_SOURCES, ...VIDEO_SOURCES],
    target,
    presets,
    options: OPTIONS,
    needs: [encoder(encoderName)],
    freeAllowed: true,
    check: checkTrim,
  };
}

export const AUDIO_ROUTES: readonly Route[] = [
  route("mp3", "libmp3lame", LOSSY),
  route("wav", "pcm_s16le", [STANDARD_PRESET]),
  route("ogg", "libvorbis", LOSSY),
  route("opus", "libopus", LOSSY),
  route("flac", "flac", [STANDARD_PRESET]),
  route("aac", "aac", LOSSY),
  route("m4a", "aac", LOSSY),
];

export const AUDIO_TARGETS: readonly FormatId[] = AUDIO_ROUTES.map(({ target }) => target);
