import { MOVIE_CODECS, type MovieTarget, type PictureCodec } from "../../../catalog/options/movie";
import type { VideoRequest } from "../plan";
import type { Stream } from "../probe";
import { ratio, type Size } from "./size";

/** Each encoder's quantizer for each preset. Lower is better. */
const QUANTIZERS: Record<PictureCodec, { high: number; web: number; small: number }> = {
  h264: { high: 18, web: 23, small: 28 },
  h265: { high: 21, web: 26, small: 31 },
  av1: { high: 26, web: 35, small: 44 },
  vp9: { high: 24, web: 32, small: 40 },
  mpeg4: { high: 2, web: 4, small: 8 },
};

/** SVT-AV1 is far quicker than libaom, but refuses what lies outside these bounds. */
const SVT_BOUNDS = { shortestSide: 64, fps: 240 };

export function codecOf({ target, options }: VideoRequest): PictureCodec {
  const held: readonly PictureCodec[] = MOVIE_CODECS[target as MovieTarget];
  return held.find((codec) => codec === options.codec) ?? MOVIE_CODECS[target as MovieTarget][0];
}

/** Apple's players refuse H.265 under ffmpeg's usual tag, hev1. */
export function tagArguments(request: VideoRequest): string[] {
  return codecOf(request) === "h265" && request.target !== "mkv" ? ["-tag:v", "hvc1"] : [];
}

function av1Settings(stream: Stream, size: Size, { options }: VideoRequest): string {
  const fps = options.fps ?? ratio(stream.r_frame_rate) ?? Infinity;
  if (Math.min(size.width, size.height) < SVT_BOUNDS.shortestSide || fps > SVT_BOUNDS.fps) {
    return "libaom-av1 -usage realtime -cpu-used 8 -row-mt 1 -g 240";
  }
  return `libsvtav1 -preset ${options.preset === "high" ? 8 : 10}`;
}

/** The picture's encoder and its settings, for a result of this size. */
export function encoderArguments(stream: Stream, size: Size, request: VideoRequest): string[] {
  const { preset, video_bitrate } = request.options;
  const codec = codecOf(request);
  const isHigh = preset === "high";
  const speed = isHigh ? "faster" : "veryfast";
  const threads = codec === "mpeg4" ? Math.min(request.threads, 16) : request.threads;
  const settings = {
    h264: `libx264 -preset ${speed}`,
    h265: `libx265 -preset ${speed} -x265-params log-level=error:pools=${threads}`,
    av1: av1Settings(stream, size, request),
    vp9: `libvpx-vp9 -row-mt 1 -g 240 ${isHigh ? "-deadline good -cpu-used 4" : "-deadline realtime -cpu-used 7"}`,
    mpeg4: "mpeg4 -vtag XVID -g 120",
  }[codec];
  const quantizer = QUANTIZERS[codec][preset === "high" || preset === "small" ? preset : "web"];
  const quality = codec === "mpeg4" ? `-q:v ${quantizer}` : `-b:v 0 -crf ${quantizer}`;
  const amount = video_bitrate ? `-b:v ${Math.round(video_bitrate * 1000)}` : quality;
  // x265 would take the number for frames to encode at once, and refuses more than 16.
  const threading = codec === "h265" ? [] : ["-threads:v", `${threads}`];
  return [...`-c:v ${settings} ${amount}`.split(" "), ...threading, ...tagArguments(request)];
}
