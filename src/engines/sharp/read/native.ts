import type { Sharp, SharpOptions } from "sharp";
import { ConvertdError, messageOf } from "../../../core/errors";
import { openImage } from "../../../system/sharp";
import { withFileReader } from "../codecs/bytes";
import { jpegPixelAspect } from "../codecs/jpeg";
import type { ReadRequest } from "../job";
import { describePicture, type Source, withPixelAspect } from "../picture";

/** A still or an animation that libvips reads by itself. */
export async function readNative(input: string | Uint8Array, options: SharpOptions = {}): Promise<Source> {
  const header = await openImage(input, options).metadata();
  const picture = describePicture(header, () => openImage(input, options));
  const { pages: frames = 1, delay: delays, loop = 0 } = header;
  if (frames === 1 || !delays) return { pages: [picture] };
  const open = async (): Promise<Sharp> => openImage(input, { ...options, animated: true });
  return { pages: [picture], animation: { frames, delays, loop, open } };
}

export async function readJpeg({ input, ignoreJpegWarnings }: ReadRequest): Promise<Source> {
  // libjpeg only warns when it runs out of data, and paints the rest grey.
  const source = await readNative(input, { failOn: ignoreJpegWarnings ? "error" : "warning" });
  return withPixelAspect(source, withFileReader(input, jpegPixelAspect));
}

/** Cameras and phones write headers that libjpeg complains of, but that cost no pixel. */
export function isHarmlessJpegWarning(error: unknown): boolean {
  const lostPixels = /premature end|bad Huffman|bad arithmetic|instead of RST/i;
  return !(error instanceof ConvertdError) && !lostPixels.test(messageOf(error));
}
