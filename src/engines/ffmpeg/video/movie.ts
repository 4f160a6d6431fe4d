import { MAX_VIDEO_SIDE } from "../../../catalog/options/media";
import { degreesOf } from "../../../catalog/options/pictures";
import type { VideoRequest } from "../plan";
import type { Stream } from "../probe";
import { BT709, type Colour, colourOf, hasAlpha, isHdr, tagFilter, usualMatrix } from "./colour";
import { codecOf, encoderArguments, tagArguments } from "./encoder";
import { isInterlaced, outputSize, pictureFilters } from "./filters";
import { isReoriented, ratio, type Size, shownSize } from "./size";

export const isTrimmed = ({ options }: VideoRequest): boolean => Boolean(options.trim_start || options.trim_end);

/** The preset `small` is at most 720p, upright or not. */
const SMALL_SHORT_SIDE = 720;

export function movieSize(stream: Stream, request: VideoRequest): Size {
  if (request.options.preset !== "small") return outputSize(stream, request, 2);
  const { width, height } = shownSize(stream, 0);
  const longest = (SMALL_SHORT_SIDE * Math.max(width, height)) / Math.min(width, height);
  return outputSize(stream, request, 2, Math.min(longest, MAX_VIDEO_SIDE));
}

export function canCopy(stream: Stream, request: VideoRequest): boolean {
  const size = outputSize(stream, request, 2);
  const { source, target, options } = request;
  const shown = shownSize(stream, 0);
  const isResized = (options.width || options.height) && (size.width !== shown.width || size.height !== shown.height);
  if (isResized || isTrimmed(request) || options.fps || degreesOf(options) !== 0) return false;
  if (options.reencode || options.video_bitrate || options.preset === "small" || request.burning) return false;
  if (stream.codec_name?.replace("hevc", "h265") !== codecOf(request)) return false;
  // AVI stores no presentation times, and MPEG program streams only some.
  if ((source === "avi") !== (target === "avi") || source === "mpeg" || source === "wmv") return false;
  if (isReoriented(stream) && target !== "mp4" && target !== "mov") return false;
  const isEven = (stream.width ?? 0) % 2 === 0 && (stream.height ?? 0) % 2 === 0;
  const isPlain = /^yuvj?420p$/.test(stream.pix_fmt ?? "") && !stream.profile?.includes("4:4:4");
  return isEven && isPlain && !isHdr(stream) && !isInterlaced(stream);
}

/** Each frame keeps its own time. None is added, and the time base is fine enough that no two fall on one tick. */
function timingArguments(stream: Stream, { source, target, options }: VideoRequest): string[] {
  const mode = ["-fps_mode:v", "vfr"];
  if (options.fps) return mode;
  const rate = ratio(stream.r_frame_rate) ?? Infinity;
  const isSteady = stream.r_frame_rate === stream.avg_frame_rate && rate <= 240;
  // AVI has an index entry for every tick of its clock.
  if (target === "avi") return isSteady || rate <= 60 ? mode : [...mode, "-enc_time_base:v", "1/60"];
  const keepsTimeBase = (isSteady && !["gif", "webm", "mkv"].includes(source)) || ["avi", "mpeg"].includes(source);
  return keepsTimeBase ? mode : [...mode, "-enc_time_base:v", "1/90000"];
}

function outputColour(stream: Stream, { target }: VideoRequest, size: Size): Colour {
  const own = isHdr(stream) ? BT709 : colourOf(stream);
  // AVI has no colour tags, so players go by the size.
  const matrix = target === "avi" ? usualMatrix(size) : own.matrix === "gbr" ? "bt709" : own.matrix;
  return { ...own, matrix, range: "tv" };
}

/** Copies or encodes the picture of an mp4, mov, mkv, webm or avi. */
export function movieArguments(stream: Stream, request: VideoRequest): string[] {
  const size = movieSize(stream, request);
  const map = ["-map", `0:${stream.index}`];
  if (canCopy(stream, request)) return [...map, "-c:v", "copy", ...tagArguments(request)];
  const colour = outputColour(stream, request, size);
  const pixels = codecOf(request) === "vp9" && hasAlpha(stream) ? "yuva420p" : "yuv420p";
  const filters = pictureFilters(stream, request, { size, colour, pixels, fps: request.options.fps });
  return [
    ...map,
    ...["-filter:v", [...filters, tagFilter(colour)].join(",")],
    ...encoderArguments(stream, size, request),
    ...timingArguments(stream, request),
    ...["-colorspace:v", colour.matrix, "-color_range:v", colour.range],
    ...["-color_primaries:v", colour.primaries, "-color_trc:v", colour.transfer],
  ];
}
