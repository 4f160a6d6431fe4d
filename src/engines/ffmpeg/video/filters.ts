import { degreesOf } from "../../../catalog/options/pictures";
import type { VideoRequest } from "../plan";
import type { Stream } from "../probe";
import { BT709, type Colour, colourOf, hasAlpha, isHdr, scaleFilter, toneMapFilters } from "./colour";
import { LOG_SHAPE } from "./shape-changes";
import { fitSize, isReoriented, ratio, type Size, shownSize } from "./size";

const TURNS: Record<number, string> = { 90: "transpose=clock", 180: "hflip,vflip", 270: "transpose=cclock" };

const ON_WHITE = "split[under][over];[under]lutrgb=r=255:g=255:b=255:a=255[white];[white][over]overlay=format=rgb";

export const isInterlaced = ({ field_order = "" }: Stream): boolean => ["tt", "bb", "tb", "bt"].includes(field_order);

/** The size that the request asks for. */
export function outputSize(stream: Stream, { options }: VideoRequest, step: 1 | 2, longest?: number): Size {
  const shown = shownSize(stream, degreesOf(options));
  const side = (asked: number | undefined, own: number): number | undefined =>
    asked && options.enlarge === false ? Math.min(asked, own) : asked;
  const box = { width: side(options.width, shown.width), height: side(options.height, shown.height) };
  return fitSize(shown, box, step, longest);
}

function deinterlaceFilters(stream: Stream): string[] {
  if (Math.min(stream.width ?? 0, stream.height ?? 0) < 8) return [];
  // These codecs mark each frame as interlaced or not, and a broadcast mixes both. Progressive frames pass untouched.
  if (["mpeg2video", "h264", "dvvideo", "vc1", "mpeg4"].includes(stream.codec_name ?? "")) {
    return ["yadif=deint=interlaced"];
  }
  return isInterlaced(stream) ? ["yadif"] : [];
}

/** Losing one row or column keeps text sharp, where scaling by one pixel would blur all of it. */
function cropFilters(stream: Stream, rotate: number, size: Size): string[] {
  if ((ratio(stream.sample_aspect_ratio) ?? 1) !== 1 || isReoriented(stream)) return [];
  const shown = shownSize(stream, rotate);
  const spare = [shown.width - size.width, shown.height - size.height];
  const isOneOver = spare.includes(1) && spare.every((pixels) => pixels === 0 || pixels === 1);
  return isOneOver ? [`crop=${size.width}:${size.height}:0:0:exact=1`] : [];
}

/** `at` picks the frame that is on screen at that second. */
export type Picture = { at?: number; size: Size; colour: Colour; pixels: string; fps?: number };

/** From decoded frames, which ffmpeg has already turned upright, to the wanted picture. */
export function pictureFilters(
  stream: Stream,
  request: VideoRequest,
  { size, colour, pixels, fps, at }: Picture,
): string[] {
  const rotate = degreesOf(request.options);
  const filters = [
    LOG_SHAPE,
    ...deinterlaceFilters(stream),
    ...(at === undefined ? [] : [`fps=1000:start_time=${at.toFixed(6)}`]),
    // Without `pass`, a clip shorter than one frame of the new rate would have none.
    ...(fps ? [`fps=${fps}:eof_action=pass`] : []),
    ...(TURNS[rotate] ? [TURNS[rotate]] : []),
    ...cropFilters(stream, rotate, size),
  ];
  let current = colourOf(stream);
  if (isHdr(stream)) {
    filters.push(...toneMapFilters(size, current));
    current = BT709;
  } else if (hasAlpha(stream) && !hasAlpha({ index: 0, pix_fmt: pixels })) {
    const rgb = { ...current, matrix: "gbr" };
    filters.push(scaleFilter(size, current, rgb, "rgba"), ON_WHITE);
    current = rgb;
  }
  const subtitles = request.burning ? [request.burning.filter] : [];
  return [...filters, scaleFilter(size, current, colour, pixels), "setsar=1", ...subtitles];
}
