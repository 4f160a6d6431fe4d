import { readFile, rm } from "node:fs/promises";
import type { PageView } from "../../edit/worker/page-drawing";
import { type Poppler, spanArguments } from "../../worker/poppler";
import { damaged } from "../../worker/qpdf";
import type { Area } from "./hocr";

/** Degrees clockwise. */
export type Turn = 0 | 90 | 180 | 270;

/** A page in grey, with one byte for each pixel. */
export type PagePicture = { pixels: Uint8Array; width: number; height: number; dpi: number };

/** For a page that is not a scan, such as one whose letters are outlines. */
const USUAL_DPI = 300;
/** Coarser pictures, such as screenshots, are read better when they are enlarged. */
const COARSE_DPI = 140;
const ENLARGED_DPI = 200;
/** Finer ones take longer and read no better, unless the page is so small that its size cannot be the paper's. */
const FINEST = { dpi: 400, longSide: 3500 };
/** Tesseract's coordinates have 16 bits. */
const LONGEST_SIDE = 32_000;
const MOST_MEGAPIXELS = 36;

/** How many pixels the longer side of a page gets. `scanDpi` is the resolution of the page's scan, if it has one. */
export function pixelsFor({ width, height }: PageView, scanDpi: number | undefined, maxMegapixels: number): number {
  const [long, short] = [Math.max(width, height), Math.min(width, height)];
  const own = scanDpi ?? USUAL_DPI;
  const dpi = own < COARSE_DPI ? Math.max(ENLARGED_DPI, 2 * own) : own;
  const finest = Math.max((FINEST.dpi * long) / 72, FINEST.longSide);
  const affordable = Math.sqrt((Math.min(MOST_MEGAPIXELS, maxMegapixels) * 1e6 * long) / short);
  return Math.max(1, Math.round(Math.min((dpi * long) / 72, finest, affordable, LONGEST_SIDE)));
}

export type PageToDraw = { file: string; number: number; view: PageView; longSide: number };

/** Draws a page as a viewer shows it, but without the comments that may cover its words. */
export async function drawPage(poppler: Poppler, page: PageToDraw, stem: string): Promise<PagePicture> {
  const { file, number, view, longSide } = page;
  const look = ["-gray", "-cropbox", "-hide-annotations", "-scale-to", `${longSide}`];
  await poppler(["pdftoppm", ...look, ...spanArguments({ first: number, last: number }), "-singlefile", file, stem]);
  const bytes = await readFile(`${stem}.pgm`);
  await rm(`${stem}.pgm`);
  const [header, width, height] = /^P5\s(\d+) (\d+)\s255\s/.exec(bytes.toString("latin1", 0, 40)) ?? [];
  if (!header) throw damaged();
  const dpi = (72 * longSide) / Math.max(view.width, view.height);
  return { pixels: bytes.subarray(header.length), width: Number(width), height: Number(height), dpi };
}

export function turned(picture: PagePicture, turn: Turn): PagePicture {
  const { pixels, width, height } = picture;
  if (turn === 0) return picture;
  if (turn === 180) return { ...picture, pixels: pixels.toReversed() };
  const result = new Uint8Array(pixels.length);
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) result[x * height + height - 1 - y] = pixels[y * width + x] ?? 0;
  }
  return { ...picture, pixels: turn === 90 ? result : result.reverse(), width: height, height: width };
}

/** Where an area of the picture lies once that is turned. */
export function turnedArea(area: Area, { width, height }: PagePicture, turn: Turn): Area {
  const { left, top, right, bottom } = area;
  if (turn === 90) return { left: height - bottom, top: left, right: height - top, bottom: right };
  if (turn === 180) return { left: width - right, top: height - bottom, right: width - left, bottom: height - top };
  if (turn === 270) return { left: top, top: width - right, right: bottom, bottom: width - left };
  return area;
}
