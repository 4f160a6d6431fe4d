import type { FormatId } from "../../catalog/formats";
import type { WatermarkOptions } from "../../catalog/mark-layout";
import type { OptionsFor } from "../../catalog/operations/operation";
import type { CONVERT_IMAGE } from "../../catalog/operations/sharp";
import {
  degreesOf,
  type ImageSource,
  type ImageTarget,
  parseColour,
  parseCrop,
  parseIconSizes,
  type Region,
  WEB_QUALITY,
} from "../../catalog/options/pictures";
import type { Reporter } from "../../system/own-workers";
import type { Source } from "./picture";

type DeclaredOptions = OptionsFor<typeof CONVERT_IMAGE>;

/** The operation's options, with their text parsed and their defaults filled in. */
export type ImageOptions = Pick<DeclaredOptions, "width" | "height" | "fit" | "dpi" | "background"> & {
  rotate: number;
  flip: boolean;
  flop: boolean;
  grayscale: boolean;
  quality: number;
  sizes?: number[];
  enlarge: boolean;
  crop?: Region;
  progressive: boolean;
  palette: boolean;
  maxKb?: number;
};

/** What the server asks of a worker. */
export type ImageRequest = {
  source: ImageSource;
  target: ImageTarget;
  options: ImageOptions;
  preserveMetadata: boolean;
  maxMegapixels: number;
  threads: number;
  /** Whether further pages and frames are of no use, and so count against no limit. */
  firstPictureOnly?: true;
  /** A reader may shrink the picture as it decodes, as long as both sides keep this many pixels. */
  neededSide?: number;
};

/** Asks for a mark on a picture. The asset's file follows the picture among the inputs. */
export type WatermarkRequest = ImageRequest & {
  mark: WatermarkOptions;
  asset?: { name: string; format: ImageSource; givenFormat: FormatId | undefined };
};

/** Asks for a page that shows an SVG. The assets' files follow the SVG among the inputs. */
export type FrameRequest = { name: string; assets: { name: string; format?: FormatId }[]; options: ImageOptions };

/** A request inside the worker, with its files and its way to report to the server. */
export type ImageJob = ImageRequest &
  Reporter & { input: string; output: string; folder: string; addOverlays?(source: Source): Promise<Source> };

/** What is needed to open a picture, whether for a conversion or for its facts. */
export type ReadRequest = Pick<
  ImageJob,
  "input" | "folder" | "source" | "maxMegapixels" | "threads" | "preserveMetadata" | "neededSide" | "warn"
> & {
  /** Whether more than 8 bits a channel are of use, where decoding them costs more. */
  deepColour: boolean;
  ignoreJpegWarnings: boolean;
};

export function imageOptions(options: Omit<DeclaredOptions, "enlarge"> & { enlarge?: boolean }): ImageOptions {
  return {
    width: options.width,
    height: options.height,
    fit: options.fit,
    rotate: degreesOf(options),
    flip: options.flip ?? false,
    flop: options.flop ?? false,
    grayscale: options.grayscale ?? false,
    quality: options.quality ?? WEB_QUALITY,
    dpi: options.dpi,
    background: parseColour(options.background ?? ""),
    sizes: parseIconSizes(options.sizes ?? ""),
    enlarge: options.enlarge ?? true,
    crop: parseCrop(options.crop ?? ""),
    progressive: options.progressive ?? false,
    palette: options.palette ?? false,
    maxKb: options.max_kb,
  };
}
