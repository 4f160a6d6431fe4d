import type { FIT } from "../../../catalog/options/pictures";

export type Size = { width: number; height: number };

/** The size in pixels that a request asks for. At least one side is given. */
export type Box = Partial<Size> & { fit: (typeof FIT.values)[number] };

/** The whole page is drawn at `scaled`, and then cropped, padded or stretched to `canvas`. */
export type PageLayout = { scaled: Size; canvas: Size };

export function layOutInBox(page: Size, { width, height, fit }: Box): PageLayout {
  const factors = [...(width ? [width / page.width] : []), ...(height ? [height / page.height] : [])];
  const factor = fit === "inside" || fit === "contain" ? Math.min(...factors) : Math.max(...factors);
  const side = (points: number): number => Math.max(1, Math.round(points * factor));
  const scaled = { width: side(page.width), height: side(page.height) };
  if (!width || !height || fit === "inside" || fit === "outside") return { scaled, canvas: scaled };
  return { scaled, canvas: { width, height } };
}
