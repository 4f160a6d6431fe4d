import { encoderFor } from "../../../system/image-encoders";
import { openImage } from "../../../system/sharp";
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

export async function encodePage(pnm: Buffer, target: PageFormat, quality: number, dpi: number): Promise<Buffer> {
  const pixels = readPnm(pnm);
  const { data, ...raw } = pixels;
  const image = openImage(data, { raw })
    .toColourspace(pixels.channels === 1 ? "b-w" : "srgb")
    .withDensity(dpi);
  const { format, options } = encoderFor(target, quality);
  // Text packs faster and smaller with no row filter, which only helps photos and scans.
  const forText = target === "png" && isFlat(pixels) && { compressionLevel: 5, adaptiveFiltering: false };
  return image.toFormat(format, forText || options).toBuffer();
}
