import { readFileSync } from "node:fs";
import type { Sharp, SharpOptions } from "sharp";
import { ConvertdError, messageOf } from "../../../core/errors";
import { openImage } from "../../../system/sharp";
import { isAnimatedAvif, withStillBrand } from "../codecs/avif";
import { withFileReader } from "../codecs/bytes";
import type { ReadRequest } from "../job";
import { describePicture, type Source } from "../picture";

/** A still or an animation that libvips reads by itself. */
export async function readNative(input: string | Uint8Array, options: SharpOptions = {}): Promise<Source> {
  const header = await openImage(input, options).metadata();
  const picture = describePicture(header, () => openImage(input, options));
  const { pages: frames = 1, delay: delays, loop = 0 } = header;
  if (frames === 1 || !delays) return { pages: [picture] };
  const open = async (): Promise<Sharp> => openImage(input, { ...options, animated: true });
  return { pages: [picture], animation: { frames, delays, loop, open } };
}

export async function readAvif({ input, warn }: ReadRequest): Promise<Source> {
  const isAnimated = withFileReader(input, isAnimatedAvif);
  const still = isAnimated ? withStillBrand(readFileSync(input)) : input;
  const header = await openImage(still).metadata();
  if (isAnimated) {
    warn("frames_dropped", "An animated AVIF gives only its still picture.");
  } else if ((header.pages ?? 1) > 1) {
    warn("pages_dropped", `Only the primary one of ${header.pages} pictures was kept.`);
  }
  return { pages: [describePicture(header, () => openImage(still))] };
}

/** Cameras and phones write headers that libjpeg complains of, but that cost no pixel. */
export function isHarmlessJpegWarning(error: unknown): boolean {
  const lostPixels = /premature end|bad Huffman|bad arithmetic|instead of RST/i;
  return !(error instanceof ConvertdError) && !lostPixels.test(messageOf(error));
}
