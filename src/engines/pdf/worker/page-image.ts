import { encoderFor } from "../../../system/image-encoders";
import { openImage } from "../../../system/sharp";
import type { Size } from "./page-layout";
import { damaged } from "./qpdf";

type Pixels = { data: Buffer; width: number; height: number; channels: 1 | 3 };

export type PageFormat = "png" | "jpg" | "webp";

/** On a page of text, about nine pixels in ten repeat the one before. */
const FLAT_SHARE = 0.7;
/** A prime, so that the samples do not line up in columns. */
const SAMPLE_STEP = 211;

function readPnm(bytes: Buffer): Pixels {
  const [header, kind, width, height] = /^P([56])\s(\d+) (\d+)\s255\s/.exec(bytes.toString("latin1", 0, 40)) ?? [];
  if (!header) throw damaged();
  const data = bytes.subarray(header.length);
  return { width: Number(width), height: Number(height), channels: kind === "5" ? 1 : 3, data };
}

function isFlat({ data, channels }: Pixels): boolean {
  let repeats = 0;
  for (let at = channels; at < data.length; at += SAMPLE_STEP) if (data[at] === data[at - channels]) repeats++;
  return repeats > (data.length / SAMPLE_STEP) * FLAT_SHARE;
}

/** A page that is smaller than `canvas` is put in its middle. With `stretches`, a larger one is squeezed into it. */
type Encoding = { format: PageFormat; quality: number; dpi?: number; canvas?: Size; stretches?: boolean };

export async function encodePage(
  pnm: Buffer,
  { format: target, quality, dpi, canvas, stretches }: Encoding,
): Promise<Buffer> {
  const pixels = readPnm(pnm);
  const { data, ...raw } = pixels;
  const image = openImage(data, { raw }).toColourspace(pixels.channels === 1 ? "b-w" : "srgb");
  if (dpi) image.withDensity(dpi);
  const across = (canvas?.width ?? raw.width) - raw.width;
  const down = (canvas?.height ?? raw.height) - raw.height;
  if (stretches) image.resize({ ...canvas, fit: "fill" });
  else if (across + down > 0) {
    const [left, top] = [across >> 1, down >> 1];
    const background = { r: 255, g: 255, b: 255, alpha: target === "jpg" ? 1 : 0 };
    image.extend({ left, top, right: across - left, bottom: down - top, background });
  }
  const { format, options } = encoderFor(target, quality);
  // Text packs faster and smaller with no row filter, which only helps photos and scans.
  const forText = target === "png" && isFlat(pixels) && { compressionLevel: 5, adaptiveFiltering: false };
  return image.toFormat(format, forText || options).toBuffer();
}
