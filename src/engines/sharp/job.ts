import {
  IMAGE_FITS,
  type ImageSource,
  type ImageTarget,
  parseColour,
  parseIconSizes,
} from "../../catalog/options/pictures";
import type { OptionValues } from "../../core/records";
import type { WarningCode } from "../../core/warnings";

export type ImageOptions = {
  width?: number;
  height?: number;
  fit: (typeof IMAGE_FITS)[number];
  rotate: number;
  flip: boolean;
  flop: boolean;
  grayscale: boolean;
  quality: number;
  dpi?: number;
  background?: string;
  sizes?: number[];
};

/** What the server asks of a worker. */
export type ImageRequest = {
  input: string;
  output: string;
  source: ImageSource;
  target: ImageTarget;
  options: ImageOptions;
  preserveMetadata: boolean;
  maxMegapixels: number;
  threads: number;
};

/** A request inside the worker, with its way back to the server. */
export type ImageJob = ImageRequest & {
  progress(fraction: number): void;
  warn(code: WarningCode, message: string): void;
};

export const WEB_QUALITY = 82;
export { LOSSLESS_QUALITY } from "../../system/image-encoders";

/** Types the values that the catalog has already validated. */
export function imageOptions(values: OptionValues): ImageOptions {
  const number = (key: string): number | undefined => (values[key] === undefined ? undefined : Number(values[key]));
  return {
    width: number("width"),
    height: number("height"),
    fit: IMAGE_FITS.find((fit) => fit === values.fit) ?? "inside",
    rotate: number("rotate") ?? 0,
    flip: values.flip === true,
    flop: values.flop === true,
    grayscale: values.grayscale === true,
    quality: number("quality") ?? WEB_QUALITY,
    dpi: number("dpi"),
    background: parseColour(String(values.background ?? "")),
    sizes: parseIconSizes(String(values.sizes ?? "")),
  };
}
