import { readFileSync } from "node:fs";
import type { Sharp } from "sharp";
import { openImage } from "../../../system/sharp";
import { decodeBitmap, mayHaveAlpha } from "../codecs/bmp";
import { type Bitmap, parseBmp } from "../codecs/bmp-header";
import { largestIcon } from "../codecs/ico";
import { wrapAsPng } from "../codecs/png";
import { openPixels, plainPicture, type Source } from "../picture";
import { readNative } from "./native";

function bitmapSource(bitmap: Bitmap, format: "bmp" | "ico"): Source {
  const { width, height, profile, dpi } = bitmap;
  const hasAlpha = format === "ico" || mayHaveAlpha(bitmap);
  const open = async (): Promise<Sharp> => {
    const pixels = decodeBitmap(bitmap, format);
    if (!profile) return openPixels(pixels);
    const row = (y: number): Uint8Array => pixels.data.subarray(y * width * pixels.channels);
    return openImage(wrapAsPng({ width, height, hasAlpha, bits: 8, row }, { profile }));
  };
  return { pages: [{ ...plainPicture(bitmap, hasAlpha, open), dpi, profile, pixelAspect: dpi && dpi.y / dpi.x }] };
}

export async function readBmp(path: string): Promise<Source> {
  const bitmap = parseBmp(readFileSync(path));
  return bitmap.storage === "embedded" ? readNative(bitmap.body) : bitmapSource(bitmap, "bmp");
}

export async function readIco(path: string): Promise<Source> {
  const icon = largestIcon(readFileSync(path));
  return "png" in icon ? readNative(icon.png) : bitmapSource(icon, "ico");
}
