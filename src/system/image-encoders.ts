import type { AvifOptions, GifOptions, JpegOptions, PngOptions, TiffOptions, WebpOptions } from "sharp";

export type EncodedFormat = "png" | "jpg" | "webp" | "gif" | "tiff" | "avif";

export type Encoder = {
  format: "png" | "jpeg" | "webp" | "gif" | "tiff" | "avif";
  options: PngOptions | JpegOptions | WebpOptions | GifOptions | TiffOptions | AvifOptions;
};

export const LOSSLESS_QUALITY = 100;
const FULL_CHROMA_QUALITY = 90;

/** sharp's default compression for TIFF is JPEG, which is lossy and has no alpha. */
export const LOSSLESS_TIFF: TiffOptions = { compression: "deflate", predictor: "horizontal" };

/** The arguments of sharp's `toFormat`. This module loads no library, so a benchmark can share it. */
export function encoderFor(target: EncodedFormat, quality: number): Encoder {
  const lossless = quality === LOSSLESS_QUALITY;
  const chromaSubsampling = quality >= FULL_CHROMA_QUALITY ? "4:4:4" : "4:2:0";
  switch (target) {
    case "png":
      // `quality` or `effort` would reduce it to a palette.
      return { format: "png", options: { compressionLevel: 6, adaptiveFiltering: true } };
    case "jpg":
      return { format: "jpeg", options: { quality, chromaSubsampling } };
    case "webp":
      // `exact` keeps the colour under transparent pixels. When lossless, quality only sets how long it searches.
      return { format: "webp", options: lossless ? { lossless, exact: true } : { quality } };
    case "gif":
      return { format: "gif", options: { effort: quality >= FULL_CHROMA_QUALITY ? 7 : 4, keepDuplicateFrames: true } };
    case "tiff":
      return { format: "tiff", options: LOSSLESS_TIFF };
    case "avif":
      return { format: "avif", options: { quality, lossless, chromaSubsampling, effort: 2 } };
  }
}
