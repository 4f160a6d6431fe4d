import type { VideoRequest } from "../plan";
import type { Probe, Stream } from "../probe";
import { BT709, hasAlpha } from "./colour";
import { outputSize, type Picture, pictureFilters } from "./filters";
import { ratio } from "./size";

/** These rates are whole hundredths of a second, which is all that a GIF can store. */
const WEB = { longest: 480, fps: 12.5, dither: "bayer:bayer_scale=4" };
const SMALL = { longest: 320, fps: 10, dither: "bayer:bayer_scale=5" };
const HIGH = { longest: 800, fps: 25, dither: "sierra2_4a" };

/** In a single run, every frame waits in memory until the palette is known. */
const MAX_WAITING_BYTES = 128 * 2 ** 20;

const PALETTE = "palettegen=stats_mode=full";

const settings = ({ options: { preset } }: VideoRequest): typeof WEB =>
  preset === "high" ? HIGH : preset === "small" ? SMALL : WEB;

function gifPicture(stream: Stream, request: VideoRequest): Picture & { fps: number } {
  const { longest, fps } = settings(request);
  const own = ratio(stream.avg_frame_rate) ?? fps;
  return {
    size: outputSize(stream, request, 1, longest),
    colour: { ...BT709, matrix: "gbr" },
    pixels: hasAlpha(stream) ? "bgra" : "rgb24",
    fps: request.options.fps ?? Math.min(own, fps),
  };
}

export function needsPaletteRun(probe: Probe, stream: Stream, request: VideoRequest): boolean {
  const { trim_start = 0, trim_end = Infinity } = request.options;
  // The stated length of an MPEG stream is wrong if its clock jumps, so it is not trusted.
  const stated = ["ts", "mpeg"].includes(request.source) ? 0 : Number(probe.format.duration);
  const seconds = Math.min(trim_end, stated || Infinity) - trim_start;
  const { size, fps } = gifPicture(stream, request);
  return seconds * fps * size.width * size.height * 4 > MAX_WAITING_BYTES;
}

function frames(stream: Stream, request: VideoRequest, leadInFilters: string[]): string {
  return `[0:${stream.index}]${[...leadInFilters, ...pictureFilters(stream, request, gifPicture(stream, request))].join(",")}`;
}

/** Writes only the palette. The frames also go to a null output, so that there is progress to report. */
export function paletteArguments(stream: Stream, request: VideoRequest, leadInFilters: string[]): string[] {
  return [
    ...["-filter_complex", `${frames(stream, request, leadInFilters)},split[seen][all];[all]${PALETTE}[palette]`],
    ...["-map", "[seen]", "-f", "null", "-", "-map", "[palette]", "-c:v", "png", "-update", "1", "-f", "image2"],
  ];
}

export function gifArguments(
  stream: Stream,
  request: VideoRequest,
  leadInFilters: string[],
  palette?: string,
): string[] {
  const inputs = palette ? "[frames];[frames][1:v]" : `,split[frames][all];[all]${PALETTE}[palette];[frames][palette]`;
  const graph = `${frames(stream, request, leadInFilters)}${inputs}paletteuse=dither=${settings(request).dither}:diff_mode=rectangle`;
  return [
    ...(palette ? ["-f", "png_pipe", "-i", palette] : []),
    ...["-filter_complex", graph, "-fps_mode", "vfr", "-loop", "0", "-f", "gif"],
  ];
}
