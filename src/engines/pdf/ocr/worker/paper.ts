import type { PagePicture } from "./page-picture";

// What the shades of a page tell before any letter is read.

const WHITE = 255;
/** A prime, so that the samples do not line up in columns. */
const SAMPLE_STEP = 7;
/** Paper is one light shade, give or take its grain, over most of a page. */
const PAPER = { darkest: 128, spread: 48, share: 0.6 };
const BLANK_CONTRAST = 16;

/** Light is measured in squares that are larger than a letter's stroke, and smaller than a shadow. */
const SQUARES_PER_INCH = 6;
/** Shadow is paper that is this much darker than the best-lit paper, on at least this share of the page. */
const SHADOW = { brightness: 0.7, share: 0.1 };
/** Anything darker is not paper in shadow, but a dark background. */
const MOST_BRIGHTENING = 4;

export function isBlank({ pixels }: PagePicture): boolean {
  const shade = pixels[0] ?? WHITE;
  return pixels.every((pixel) => Math.abs(pixel - shade) < BLANK_CONTRAST);
}

/** False for a photo, or a slide with a coloured background. */
export function looksLikePaper({ pixels }: PagePicture): boolean {
  const counts = new Uint32Array(WHITE + 1);
  for (let at = 0; at < pixels.length; at += SAMPLE_STEP) {
    const shade = pixels[at] ?? 0;
    counts[shade] = (counts[shade] ?? 0) + 1;
  }
  for (let darkest = PAPER.darkest; darkest <= WHITE; darkest++) {
    const count = counts.subarray(darkest, darkest + PAPER.spread).reduce((sum, each) => sum + each, 0);
    if (count >= (PAPER.share * pixels.length) / SAMPLE_STEP) return true;
  }
  return false;
}

/** The brightest shade in each square, row by row. */
function lightIn({ pixels, width, height }: PagePicture, side: number, columns: number): Uint8Array {
  const light = new Uint8Array(columns * Math.ceil(height / side));
  for (let y = 0; y < height; y += 2) {
    const row = Math.floor(y / side) * columns;
    for (let x = 0; x < width; x += 2) {
      const square = row + Math.floor(x / side);
      light[square] = Math.max(light[square] ?? 0, pixels[y * width + x] ?? 0);
    }
  }
  return light;
}

/**
 * Brightens the shadows on a photographed page. Tesseract has one threshold for a whole page, and would take them for ink.
 * An evenly lit page is returned as it is.
 */
export function evenlyLit(picture: PagePicture): PagePicture {
  const { pixels, width, height, dpi } = picture;
  const side = Math.max(8, Math.round(dpi / SQUARES_PER_INCH));
  const columns = Math.ceil(width / side);
  const light = lightIn(picture, side, columns);
  const rows = light.length / columns;
  const best = light.toSorted()[Math.floor(light.length * 0.9)] ?? WHITE;
  const isPaper = (shade: number): boolean => shade * MOST_BRIGHTENING > best;
  const shaded = light.filter((shade) => isPaper(shade) && shade < best * SHADOW.brightness);
  if (shaded.length < light.length * SHADOW.share) return picture;

  const gains = Float32Array.from(light, (shade) => WHITE / (isPaper(shade) ? shade : best));
  const gainAt = (row: number, column: number): number =>
    gains[Math.min(row, rows - 1) * columns + Math.min(column, columns - 1)] ?? 1;
  const result = new Uint8Array(pixels.length);
  for (let y = 0; y < height; y++) {
    const down = Math.max(0, y / side - 0.5);
    const row = Math.floor(down);
    for (let x = 0; x < width; x++) {
      const across = Math.max(0, x / side - 0.5);
      const column = Math.floor(across);
      const above = between(gainAt(row, column), gainAt(row, column + 1), across - column);
      const below = between(gainAt(row + 1, column), gainAt(row + 1, column + 1), across - column);
      result[y * width + x] = Math.min(WHITE, (pixels[y * width + x] ?? 0) * between(above, below, down - row));
    }
  }
  return { ...picture, pixels: result };
}

const between = (from: number, to: number, share: number): number => from + (to - from) * share;
