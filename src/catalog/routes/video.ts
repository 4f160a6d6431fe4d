import type { FormatId } from "../formats";
import type { OptionSpec, Route } from "../route";
import { IMAGE_PRESETS, ROTATE } from "./image";
import { checkTrim, encoder, TRIM_END, TRIM_START, VIDEO_SOURCES } from "./media";

/** The longest side of a picture that is encoded. */
export const MAX_VIDEO_SIDE = 8192;

const PRESETS: Route["presets"] = [
  { id: "web", label: "Web", params: {} },
  { id: "high", label: "High quality", params: {} },
];

const side = (key: string, label: string): OptionSpec => ({
  key,
  label,
  group: "Resize",
  help: "In pixels, after rotation. The aspect ratio is kept: with both width and height, the picture fits inside them.",
  type: "integer",
  min: 2,
  max: MAX_VIDEO_SIDE,
});

const fps = (max: number): OptionSpec => ({
  key: "fps",
  label: "Frame rate",
  group: "Output",
  help: "Frames a second. Frames are dropped or repeated, and the speed stays the same.",
  type: "number",
  min: 0.1,
  max,
  step: 0.001,
});

const MUTE: OptionSpec = { key: "mute", label: "Mute", group: "Output", help: "Leave out all sound.", type: "boolean" };

const PICTURE = [side("width", "Width"), side("height", "Height"), ROTATE];
const SILENT = [...PICTURE, fps(240), TRIM_START, TRIM_END];
const FRAME = [...PICTURE, { ...TRIM_START, label: "Time", help: "The frame to take, in seconds from the start." }];

/** Browsers slow down a GIF whose frames last less than 2/100 s. */
const MAX_GIF_FPS = 50;

function route(target: FormatId, options: OptionSpec[], encoders: string[], rest: Partial<Route> = {}): Route {
  const needs = encoders.map(encoder);
  return {
    family: "video",
    sources: VIDEO_SOURCES,
    target,
    presets: PRESETS,
    options,
    needs,
    freeAllowed: false,
    check: checkTrim,
    ...rest,
  };
}

export const VIDEO_ROUTES: readonly Route[] = [
  ...(["mp4", "mov", "mkv"] as const).map((target) => route(target, [...SILENT, MUTE], ["libx264", "aac"])),
  route("webm", [...SILENT, MUTE], ["libvpx-vp9", "libopus"]),
  route("avi", [...SILENT, MUTE], ["mpeg4", "libmp3lame"]),
  route("gif", [...PICTURE, fps(MAX_GIF_FPS), TRIM_START, TRIM_END], ["gif"], { freeAllowed: true }),
  route("png", FRAME, ["png"], { presets: IMAGE_PRESETS, freeAllowed: true }),
  route("jpg", FRAME, ["mjpeg"], { presets: IMAGE_PRESETS, freeAllowed: true }),
  route("mp4", SILENT, ["libx264"], { sources: ["gif"] }),
  route("webm", SILENT, ["libvpx-vp9"], { sources: ["gif"] }),
];
