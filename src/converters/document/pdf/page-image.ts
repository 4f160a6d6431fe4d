import { encoderFor } from "../../image/encoders";
import { openPixels, type Pixels } from "../../image/picture";
import { damaged } from "./qpdf";

export type PageFormat = "png" | "jpg" | "webp";

/** A page that packs no smaller than this share of its pixels holds a photo or a gradient. */
const PHOTO_RATIO = 0.06;

function readPnm(bytes: Buffer): Pixels {
  const [header, kind, width, height] = /^P([56])\s(\d+) (\d+)\s255\s/.exec(bytes.toString("latin1", 0, 40)) ?? [];
  if (!header) throw damaged();
  const data = bytes.subarray(header.length);
  return { width: Number(width), height: Number(height), channels: kind === "5" ? 1 : 3, data };
}

export async function encodePage(pnm: Buffer, target: PageFormat, quality: number, dpi: number): Promise<Buffer> {
  const pixels = readPnm(pnm);
  const image = openPixels(pixels)
    .toColourspace(pixels.channels === 1 ? "b-w" : "srgb")
    .withDensity(dpi);
  const { format, options } = encoderFor(target, quality);
  if (target !== "png") return image.toFormat(format, options).toBuffer();
  // Text packs faster and smaller with no row filter.
  const plain = await image.png({ compressionLevel: 6, adaptiveFiltering: false }).toBuffer();
  if (plain.length < pixels.data.length * PHOTO_RATIO) return plain;
  const filtered = await image.toFormat(format, options).toBuffer();
  return filtered.length < plain.length ? filtered : plain;
}
