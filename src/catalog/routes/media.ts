import { formatsOfKind } from "../formats";
import { AUDIO_TARGETS, CONVERT_AUDIO, CONVERT_VIDEO, type VIDEO_TARGETS } from "../operations/ffmpeg";
import * as media from "../options/media";
import { IMAGE_PRESETS, ROTATE } from "../options/pictures";
import { type OptionSpec, type Presets, STANDARD_PRESET } from "../options/spec";
import { stage } from "../plan";
import { type Route, routesBetween } from "./route";

const VIDEO_SOURCES = formatsOfKind("video");
const TRIM = [media.TRIM_START, media.TRIM_END];

export const AUDIO_ROUTES: readonly Route[] = routesBetween(
  [...formatsOfKind("audio"), ...VIDEO_SOURCES],
  AUDIO_TARGETS,
  (_, to) => ({
    family: "audio",
    plan: [stage(CONVERT_AUDIO, { to })],
    presets: to === "wav" || to === "flac" ? [STANDARD_PRESET] : media.LOSSY_AUDIO_PRESETS,
    options: [media.CHANNELS, media.NORMALIZE, ...TRIM],
    freeAllowed: true,
    check: media.checkTrim,
  }),
);

/** Browsers slow down a GIF whose frames last less than 2/100 s. */
const GIF_FPS: OptionSpec = { ...media.FPS, max: 50 };
const FRAME_TIME: OptionSpec = {
  ...media.TRIM_START,
  label: "Time",
  help: "The frame to take, in seconds from the start.",
};
const PICTURE = [media.VIDEO_WIDTH, media.VIDEO_HEIGHT, ROTATE];
const SILENT_MOVIE = [...PICTURE, media.FPS, ...TRIM];

type VideoRoute = { options: OptionSpec[]; presets?: Presets; freeAllowed?: true };

function videoRoutes(
  sources: readonly Route["source"][],
  targets: typeof VIDEO_TARGETS,
  { options, presets, freeAllowed }: VideoRoute,
): Route[] {
  return routesBetween(sources, targets, (_, to) => ({
    family: "video",
    plan: [stage(CONVERT_VIDEO, { to })],
    presets: presets ?? media.VIDEO_PRESETS,
    options,
    freeAllowed: freeAllowed ?? false,
    check: media.checkTrim,
  }));
}

export const VIDEO_ROUTES: readonly Route[] = [
  ...videoRoutes(VIDEO_SOURCES, ["mp4", "mov", "mkv", "webm", "avi"], { options: [...SILENT_MOVIE, media.MUTE] }),
  ...videoRoutes(VIDEO_SOURCES, ["gif"], { options: [...PICTURE, GIF_FPS, ...TRIM], freeAllowed: true }),
  ...videoRoutes(VIDEO_SOURCES, ["png", "jpg"], {
    options: [...PICTURE, FRAME_TIME],
    presets: IMAGE_PRESETS,
    freeAllowed: true,
  }),
  ...videoRoutes(["gif"], ["mp4", "webm"], { options: SILENT_MOVIE }),
];
