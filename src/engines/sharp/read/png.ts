import { readFileSync } from "node:fs";
import type { Sharp } from "sharp";
import { openImage } from "../../../system/sharp";
import { composeApng, parseApng } from "../codecs/apng";
import { withFileReader } from "../codecs/bytes";
import { isAnimatedPng } from "../codecs/png";
import { openPixels, type Source, toRgba } from "../picture";
import { readNative } from "./native";

/** libvips sees only the first picture of an animated PNG. */
export async function readPng(path: string): Promise<Source> {
  const still = await readNative(path);
  if (!withFileReader(path, isAnimatedPng)) return still;
  const apng = parseApng(readFileSync(path));
  const { width, height, frames, loop } = apng;
  if (frames.length < 2) return still;
  const open = async (): Promise<Sharp> => {
    const data = await composeApng(apng, async (png) => (await toRgba(openImage(png))).data);
    return openPixels({ data, width, height: height * frames.length, channels: 4 }, height);
  };
  const delays = frames.map((frame) => frame.delayMs);
  return { ...still, animation: { frames: frames.length, delays, loop, open, decodedByUs: true } };
}
