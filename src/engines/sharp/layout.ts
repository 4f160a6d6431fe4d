import { keptRegion } from "./crop";
import type { ImageOptions } from "./job";
import type { Picture, Resolution, Size } from "./picture";

/** A picture is cut to its `crop`, turned, brought to `scaled`, and then cropped or padded about its centre to `canvas`. */
export type Layout = { scaled: Size; canvas: Size; resized: boolean };

export const isQuarterTurn = (degrees: number): boolean => degrees % 180 !== 0;

export const transposed = ({ width, height }: Size): Size => ({ width: height, height: width });

export const sameSize = (a: Size, b: Size): boolean => a.width === b.width && a.height === b.height;

/** The size of an animation's frames. Browsers ignore its stored orientation, so this undoes a quarter turn. */
export function frameSize(first: Picture): Size {
  return first.orientation > 4 ? transposed(first) : first;
}

/** The resolution at which librsvg draws by default: one SVG unit is one point. */
export const VECTOR_DPI = 72;

/** Nearer to square is a rounding error, and further from it is a mistake in the header. */
const PIXEL_STRETCH = { min: 1.015, max: 6 };

export function hasOblongPixels({ pixelAspect = 1 }: Pick<Picture, "pixelAspect">): boolean {
  const stretch = Math.max(pixelAspect, 1 / pixelAspect);
  return stretch >= PIXEL_STRETCH.min && stretch <= PIXEL_STRETCH.max;
}

/** The size in square pixels. One side grows, so no detail is lost. */
function squaredSize(picture: Size & Pick<Picture, "pixelAspect">): Size {
  if (!hasOblongPixels(picture)) return picture;
  const { width, height, pixelAspect = 1 } = picture;
  return { width: width * Math.max(pixelAspect, 1), height: height / Math.min(pixelAspect, 1) };
}

function scaledBy({ width, height }: Size, factor: number): Size {
  return { width: Math.max(1, Math.round(width * factor)), height: Math.max(1, Math.round(height * factor)) };
}

export function planLayout(picture: Size & Pick<Picture, "vector" | "pixelAspect">, options: ImageOptions): Layout {
  const { width, height, fit, dpi } = options;
  const turned = (size: Size): Size => (isQuarterTurn(options.rotate) ? transposed(size) : size);
  const kept = keptRegion(picture, options.crop);
  const own = turned(squaredSize({ ...kept, pixelAspect: picture.pixelAspect }));
  const largestFactor = options.enlarge ? Number.POSITIVE_INFINITY : 1;
  const times = (factor: number): Size => scaledBy(own, Math.min(factor, largestFactor));
  const layout = (scaled: Size, canvas = scaled): Layout => ({
    scaled,
    canvas,
    resized: !sameSize(scaled, turned(kept)),
  });

  if (width && height) {
    if (fit === "fill") {
      const largest = scaledBy(own, largestFactor);
      return layout({ width: Math.min(width, largest.width), height: Math.min(height, largest.height) });
    }
    const choose = fit === "inside" || fit === "contain" ? Math.min : Math.max;
    const factor = choose(width / own.width, height / own.height);
    const scaled = times(factor);
    // A picture that may not grow to cover the size still gets its shape.
    if (fit === "cover") return layout(scaled, scaledBy({ width, height }, Math.min(1, largestFactor / factor)));
    return layout(scaled, fit === "contain" ? { width, height } : scaled);
  }
  if (width) return layout(times(width / own.width));
  if (height) return layout(times(height / own.height));
  return layout(times(picture.vector && dpi ? dpi / VECTOR_DPI : 1));
}

export function isPadded({ scaled, canvas }: Layout): boolean {
  return canvas.width > scaled.width || canvas.height > scaled.height;
}

export function keepsGeometry(
  { resized, scaled, canvas }: Layout,
  { crop, rotate, flip, flop }: ImageOptions,
): boolean {
  return !crop && !resized && sameSize(scaled, canvas) && rotate === 0 && !flip && !flop;
}

export function turnedResolution({ dpi }: Picture, { rotate }: ImageOptions): Resolution | undefined {
  return dpi && isQuarterTurn(rotate) ? { x: dpi.y, y: dpi.x } : dpi;
}
