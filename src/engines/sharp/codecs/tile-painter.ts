import type { Size } from "../picture";
import { type Canvas, createCanvas } from "./canvas";
import type { Grid, Move, SampleCoding } from "./heif-grid";

// Takes decoded tiles to their upright places as RGB, in one pass. It rounds as libheif does, and so gives its pixels.

/** What a unit of Cb or Cr adds to each colour, in 256ths. */
type Weights = { redCr: number; greenCb: number; greenCr: number; blueCb: number };

const BT_601: Weights = { redCr: 359, greenCb: -88, greenCr: -183, blueCb: 454 };
const BT_709: Weights = { redCr: 403, greenCb: -48, greenCr: -120, blueCb: 475 };
/** By the matrix's code. 2 means that it is not stated. */
const WEIGHTS: Record<number, Weights> = { 1: BT_709, 2: BT_601, 5: BT_601, 6: BT_601 };

/** The byte of the canvas at which the stored picture starts, and the steps there for one pixel right and one down. */
type Placement = { start: number; right: number; down: number };

export type TilePainter = {
  canvas: Canvas;
  /** `planes` holds the tile's Y, Cb and Cr, as 4:2:0. */
  paint(index: number, planes: Uint8Array): void;
};

function moved(stored: Size, moves: readonly Move[], x: number, y: number): Size & { x: number; y: number } {
  let { width, height } = stored;
  for (const move of moves) {
    if (move === "flop") x = width - 1 - x;
    else if (move === "flip") y = height - 1 - y;
    else [x, y, width, height] = [y, width - 1 - x, height, width];
  }
  return { x, y, width, height };
}

function put(pixels: Uint8ClampedArray, at: number, luma: number, red: number, green: number, blue: number): void {
  pixels[at] = luma + red;
  pixels[at + 1] = luma + green;
  pixels[at + 2] = luma + blue;
}

function paintTile(
  pixels: Uint8ClampedArray,
  { start, right, down }: Placement,
  planes: Uint8Array,
  tile: Size,
  shown: Size,
  { redCr, greenCb, greenCr, blueCb }: Weights,
): void {
  const { width } = tile;
  const cbStart = width * tile.height;
  const crOffset = cbStart >> 2;
  // Each square of four pixels shares its Cb and Cr.
  for (let y = 0; y < shown.height; y += 2) {
    for (let x = 0; x < shown.width; x += 2) {
      const chroma = cbStart + (y >> 1) * (width >> 1) + (x >> 1);
      const cb = (planes[chroma] ?? 0) - 128;
      const cr = (planes[chroma + crOffset] ?? 0) - 128;
      const red = (redCr * cr + 128) >> 8;
      const green = (greenCb * cb + greenCr * cr + 128) >> 8;
      const blue = (blueCb * cb + 128) >> 8;
      const from = y * width + x;
      const to = start + y * down + x * right;
      put(pixels, to, planes[from] ?? 0, red, green, blue);
      put(pixels, to + right, planes[from + 1] ?? 0, red, green, blue);
      put(pixels, to + down, planes[from + width] ?? 0, red, green, blue);
      put(pixels, to + down + right, planes[from + width + 1] ?? 0, red, green, blue);
    }
  }
}

/** Undefined for a coding or an odd size that libheif converts in some other way. */
export function createTilePainter(grid: Grid, { matrix, isFullRange }: SampleCoding): TilePainter | undefined {
  const { tile, columns, moves } = grid;
  const weights = WEIGHTS[matrix];
  const isEven = [grid.width, grid.height, tile.width, tile.height].every((side) => side % 2 === 0);
  if (!weights || !isFullRange || !isEven) return undefined;
  const canvas = createCanvas(moved(grid, moves, 0, 0));
  const pixels = new Uint8ClampedArray(canvas.pixels.buffer, canvas.pixels.byteOffset, canvas.pixels.length);
  const byteOf = (storedX: number, storedY: number): number => {
    const { x, y } = moved(grid, moves, storedX, storedY);
    return (y * canvas.width + x) * 3;
  };
  const right = byteOf(1, 0) - byteOf(0, 0);
  const down = byteOf(0, 1) - byteOf(0, 0);
  const paint: TilePainter["paint"] = (index, planes) => {
    const left = (index % columns) * tile.width;
    const top = Math.floor(index / columns) * tile.height;
    const shown = { width: Math.min(tile.width, grid.width - left), height: Math.min(tile.height, grid.height - top) };
    paintTile(pixels, { start: byteOf(left, top), right, down }, planes, tile, shown, weights);
  };
  return { canvas, paint };
}
