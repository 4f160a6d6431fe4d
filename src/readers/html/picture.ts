import type Sharp from "sharp";
import { PAGE, pixels } from "./css";
import type { Attributes, ShownElement } from "./shown";

export type PictureSettings = { maxMegapixels: number; loadSharp(): typeof Sharp };

function wanted({ attributes, style }: ShownElement, side: "width" | "height"): number | undefined {
  const length = pixels(style.own.get(side) ?? attributes[side], side === "width" ? PAGE.width : undefined);
  return length !== undefined && length > 0 ? length : undefined;
}

/**
 * The source and size of an `img`, shrunk to fit the page. Throws if the bytes are no picture.
 * LibreOffice gets only PNG and JPEG, since other formats can refer to files.
 */
export async function embeddedPicture(
  image: ShownElement,
  bytes: Buffer,
  { maxMegapixels, loadSharp }: PictureSettings,
): Promise<Attributes> {
  const sharp = loadSharp();
  const options = { limitInputPixels: maxMegapixels * 1e6, autoOrient: true };
  const { format, orientation = 1, autoOrient: natural } = await sharp(bytes, options).metadata();
  const type = format === "jpeg" ? "jpeg" : "png";
  const data =
    format === type && orientation === 1
      ? bytes
      : await sharp(bytes, { ...options, density: 192 })
          .toFormat(type)
          .toBuffer();
  const ratio = natural.width / natural.height;
  const givenHeight = wanted(image, "height");
  const width = wanted(image, "width") ?? (givenHeight ? givenHeight * ratio : natural.width);
  const height = givenHeight ?? width / ratio;
  const scale = Math.min(1, PAGE.width / width, PAGE.height / height);
  const size = (length: number): string => String(Math.max(1, Math.round(length * scale)));
  return { src: `data:image/${type};base64,${data.toString("base64")}`, width: size(width), height: size(height) };
}
