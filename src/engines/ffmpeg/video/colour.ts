import type { Stream } from "../probe";
import type { Size } from "./size";

/** `matrix` is in the spelling of ffprobe, and `gbr` for RGB. */
export type Colour = { matrix: string; range: "tv" | "pc"; primaries: string; transfer: string };

export const BT709: Colour = { matrix: "bt709", range: "tv", primaries: "bt709", transfer: "bt709" };

const MATRICES = ["bt709", "smpte170m", "bt470bg", "bt2020nc", "smpte240m", "fcc"];
const PRIMARIES = ["bt709", "smpte170m", "bt470bg", "bt2020", "smpte432"];
const TRANSFERS = ["bt709", "smpte170m", "iec61966-2-1", "bt2020-10"];

/** The names that the scale filter knows in every version, where they differ from ffprobe's. */
const SCALER_NAMES: Record<string, string> = { bt2020nc: "bt2020", bt470bg: "bt470" };

export const isHdr = ({ color_transfer = "" }: Stream): boolean =>
  ["smpte2084", "arib-std-b67"].includes(color_transfer);

export const hasAlpha = ({ pix_fmt = "" }: Stream): boolean => /^(yuva|gbrap|ya\d|argb|abgr|rgba|bgra)/.test(pix_fmt);

/** What players assume of a picture that does not say. */
export const usualMatrix = ({ width = 0, height = 0 }: Partial<Size>): string =>
  width >= 1280 || height > 576 ? "bt709" : "smpte170m";

export function colourOf(stream: Stream): Colour {
  const { pix_fmt = "", color_space = "", color_primaries = "", color_transfer = "" } = stream;
  const isRgb = /rgb|bgr|gbr|pal8/.test(pix_fmt);
  const assumed = isHdr(stream) ? "bt2020nc" : usualMatrix(stream);
  return {
    matrix: isRgb ? "gbr" : MATRICES.includes(color_space) ? color_space : assumed,
    range: isRgb || stream.color_range === "pc" || pix_fmt.startsWith("yuvj") ? "pc" : "tv",
    primaries: PRIMARIES.includes(color_primaries) ? color_primaries : isHdr(stream) ? "bt2020" : "bt709",
    transfer: isHdr(stream) || TRANSFERS.includes(color_transfer) ? color_transfer : "bt709",
  };
}

/** Left alone, the scaler takes every untagged picture for BT.601, and writes BT.601. */
export function scaleFilter({ width, height }: Size, from: Colour, to: Colour, pixels: string): string {
  const side = (name: string, { matrix, range }: Colour): string =>
    matrix === "gbr" ? "" : `:${name}_color_matrix=${SCALER_NAMES[matrix] ?? matrix}:${name}_range=${range}`;
  const flags = from.matrix === to.matrix ? "bicubic" : "bicubic+accurate_rnd+full_chroma_int";
  return `scale=${width}:${height}:flags=${flags}${side("in", from)}${side("out", to)},format=${pixels}`;
}

export function tagFilter({ matrix, range, primaries, transfer }: Colour): string {
  return `setparams=colorspace=${matrix}:range=${range}:color_primaries=${primaries}:color_trc=${transfer}`;
}

/**
 * HDR's reference white, 203 nits, becomes 1. The Möbius curve leaves shadows and faces as they are, and rolls off
 * only what is brighter, up to 1000 nits. The result is BT709.
 */
export function toneMapFilters(size: Size, from: Colour): string[] {
  return [
    scaleFilter(size, from, from, from.matrix === "gbr" ? "gbrp10le" : "yuv444p10le"),
    tagFilter(from),
    "zscale=t=linear:npl=203,format=gbrpf32le,zscale=p=bt709",
    "tonemap=mobius:param=0.5:peak=4.93:desat=0",
    "zscale=t=bt709:m=bt709:r=tv,format=yuv444p10le",
  ];
}
