import { largestSide } from "../../catalog/options/pictures";
import { ConvertdError } from "../../core/errors";
import type { ImageRequest } from "./job";
import type { Size } from "./picture";

const MEGAPIXEL = 1_000_000;

export function checkBudget(what: string, sizes: readonly Size[], frames: number, maxMegapixels: number): void {
  const megapixels = (frames * sizes.reduce((sum, { width, height }) => sum + width * height, 0)) / MEGAPIXEL;
  if (megapixels <= maxMegapixels) return;
  const parts = frames > 1 ? ` in ${frames} frames` : sizes.length > 1 ? ` in ${sizes.length} pages` : "";
  const amount = `${Math.ceil(megapixels * 10) / 10} megapixels${parts}`;
  const message = `${what} has ${amount}, more than the server's max_megapixels limit of ${maxMegapixels}.`;
  throw new ConvertdError("limit_exceeded", message);
}

export function checkResult(sizes: readonly Size[], frames: number, { target, maxMegapixels }: ImageRequest): void {
  const large = sizes.find(({ width, height }) => Math.max(width, height) > largestSide(target));
  if (large) {
    const message = `The result would be ${large.width}x${large.height} pixels, but ${target} holds at most ${largestSide(target)} a side. Set a smaller width or height, or convert to png or tiff.`;
    throw new ConvertdError("limit_exceeded", message);
  }
  checkBudget("The result", sizes, frames, maxMegapixels);
}
