import { formatsOfKind } from "../formats";
import { SUBTITLE_IDS } from "../formats/subtitles";
import {
  AUDIO_TARGETS,
  CONVERT_AUDIO,
  CONVERT_SUBTITLES,
  CONVERT_VIDEO,
  type VIDEO_TARGETS,
} from "../operations/ffmpeg";
import * as media from "../options/media";
import * as movie from "../options/movie";
import { IMAGE_PRESETS, ROTATE } from "../options/pictures";
import { BITRATE, checkSound, SAMPLE_RATE, TRACK } from "../options/sound";
import { type OptionSpec, type Presets, STANDARD_PRESET } from "../options/spec";
import { ENCODING } from "../options/text";
import { stage } from "../plan";
import { type Route, routesBetween } from "./route";

const VIDEO_SOURCES = formatsOfKind("video");
const TRIM = [media.TRIM_START, media.TRIM_END];

const isLossless = (target: string): boolean => target === "wav" || target === "flac";

export const AUDIO_ROUTES: readonly Route[] = routesBetween(
  [...formatsOfKind("audio"), ...VIDEO_SOURCES],
  AUDIO_TARGETS,
  (_, to) => ({
    family: "audio",
    plan: [stage(CONVERT_AUDIO, { to })],
    presets: isLossless(to) ? [STANDARD_PRESET] : media.LOSSY_AUDIO_PRESETS,
    options: [media.CHANNELS, media.NORMALIZE, ...TRIM, ...(isLossless(to) ? [] : [BITRATE]), SAMPLE_RATE, TRACK],
    freeAllowed: true,
    check: (options) => media.checkTrim(options) ?? checkSound(to, options),
  }),
);

/** Browsers slow down a GIF whose frames last less than 2/100 s. */
const GIF_FPS: OptionSpec = { ...media.FPS, max: 50 };
const FRAME_TIME: OptionSpec = {
  ...media.TRIM_START,
  label: "Time",
  help: "The frame to take, in seconds from the start.",
};
const PICTURE = [media.VIDEO_WIDTH, media.VIDEO_HEIGHT, movie.VIDEO_ENLARGE, ROTATE];

function silentMovieOptions(target: movie.MovieTarget): OptionSpec[] {
  const codec = movie.MOVIE_CODECS[target].length > 1 ? [movie.codecOption(target)] : [];
  const size = [movie.VIDEO_BITRATE, movie.MAX_VIDEO_SIZE, movie.REENCODE];
  return [...PICTURE, media.FPS, ...TRIM, ...codec, ...size, movie.BURN_SUBTITLES];
}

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
    check: movie.checkMovie,
  }));
}

export const VIDEO_ROUTES: readonly Route[] = [
  ...(["mp4", "mov", "mkv", "webm", "avi"] as const).flatMap((to) =>
    videoRoutes(VIDEO_SOURCES, [to], { options: [...silentMovieOptions(to), media.MUTE] }),
  ),
  ...videoRoutes(VIDEO_SOURCES, ["gif"], {
    options: [...PICTURE, GIF_FPS, ...TRIM, movie.BURN_SUBTITLES],
    freeAllowed: true,
  }),
  ...videoRoutes(VIDEO_SOURCES, ["png", "jpg", "webp"], {
    options: [...PICTURE, FRAME_TIME],
    presets: IMAGE_PRESETS,
    freeAllowed: true,
  }),
  ...(["mp4", "webm"] as const).flatMap((to) => videoRoutes(["gif"], [to], { options: silentMovieOptions(to) })),
];

export const SUBTITLE_ROUTES: readonly Route[] = routesBetween(SUBTITLE_IDS, SUBTITLE_IDS, (_, to) => ({
  family: "document",
  plan: [stage(CONVERT_SUBTITLES, { to })],
  presets: [STANDARD_PRESET],
  options: [ENCODING],
  freeAllowed: true,
}));
