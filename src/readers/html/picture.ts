import type Sharp from "sharp";
import { declared, PAGE, pixels } from "./css";

export type Attributes = Record<string, string>;

export type PictureSettings = { maxMegapixels: number; loadSharp(): typeof Sharp };

function dataOf(uri: string): Buffer {
  const comma = uri.indexOf(",");
  const escaped = Buffer.from(uri.slice(comma + 1)).toString("latin1");
  const data = escaped.replace(/%([\da-f]{2})/gi, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));
  return Buffer.from(data, /;\s*base64\s*$/i.test(uri.slice(0, comma)) ? "base64" : "latin1");
}

function wanted(attributes: Attributes, side: "width" | "height"): number | undefined {
  const length = declared(attributes.style, side) ?? attributes[side];
  return side === "width" && length?.endsWith("%")
    ? (Number.parseFloat(length) * PAGE.width) / 100 || undefined
    : pixels(length);
}

/**
 * The source and size of an `img` with a data: URI, shrunk to fit the page. Throws if it is no picture.
 * LibreOffice gets only PNG and JPEG, since other formats can refer to files.
 */
export async function embeddedPicture(
  attributes: Attributes,
  { maxMegapixels, loadSharp }: PictureSettings,
): Promise<Attributes> {
  const sharp = loadSharp();
  const bytes = dataOf(attributes.src ?? "");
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
  const givenHeight = wanted(attributes, "height");
  const width = wanted(attributes, "width") ?? (givenHeight ? givenHeight * ratio : natural.width);
  const height = givenHeight ?? width / ratio;
  const scale = Math.min(1, PAGE.width / width, PAGE.height / height);
  const size = (length: number): string => String(Math.max(1, Math.round(length * scale)));
  return { src: `data:image/${type};base64,${data.toString("base64")}`, width: size(width), height: size(height) };
}
