import type { Line, Word } from "./hocr";
import type { PagePicture } from "./page-picture";

// Copies lines of a page onto one sheet: level, sharp, black on white and of one size. One tesseract reads them all.

/** In pixels. Tesseract's network takes lines of about this height. */
const LINE_SIZE = 36;
/** In sizes of a line: what is copied around its baseline, and the white between two copies. */
const ROOM = { above: 1, below: 0.35, beside: 0.4, between: 0.5 };
const COPY_HEIGHT = Math.round((ROOM.above + ROOM.below) * LINE_SIZE);
const GAP = Math.round(ROOM.between * LINE_SIZE);
/** These shares of a copy's pixels are darker than its ink, and than its paper. */
const DARKER_THAN = { ink: 0.02, paper: 0.7 };
/** Scanning and enlarging both blur, which closes the gaps between letters. More than this brings out the grain. */
const SHARPENING = 1.5;
const SHEET_DPI = 300;
const WHITE = 255;

export type LineSheet = {
  picture: PagePicture;
  /** Of the words that were read on the sheet, those of one line, with `left` and `right` as on the page. */
  wordsOf(row: number, words: readonly Word[]): Word[];
};

/** How many of the page's pixels one of the sheet's spans. */
const stepOf = (line: Line): number => line.size / LINE_SIZE;
const startOf = (line: Line): number => line.left - ROOM.beside * line.size;
export const widthOnSheet = (line: Line): number =>
  Math.ceil((line.right - line.left + 2 * ROOM.beside * line.size) / stepOf(line));

/** Catmull-Rom's curve between `b` and `c`. It keeps thin strokes sharper than a straight line would. */
function cubic(a: number, b: number, c: number, d: number, share: number): number {
  return b + 0.5 * share * (c - a + share * (2 * a - 5 * b + 4 * c - d + share * (3 * (b - c) + d - a)));
}

function shadeAt({ pixels, width, height }: PagePicture, x: number, y: number): number {
  const column = Math.max(1, Math.min(width - 3, Math.floor(x)));
  const row = Math.max(1, Math.min(height - 3, Math.floor(y)));
  const [across, down] = [x - Math.floor(x), y - Math.floor(y)];
  const inRow = (at: number): number =>
    cubic(pixels[at - 1] ?? WHITE, pixels[at] ?? WHITE, pixels[at + 1] ?? WHITE, pixels[at + 2] ?? WHITE, across);
  const at = row * width + column;
  return cubic(inRow(at - width), inRow(at), inRow(at + width), inRow(at + 2 * width), down);
}

function copyOf(page: PagePicture, line: Line, width: number, height: number): Uint8ClampedArray {
  const { start, slope } = line.baseline;
  const [step, left] = [stepOf(line), startOf(line)];
  const copy = new Uint8ClampedArray(width * height);
  for (let y = 0; y < height; y++) {
    const below = y * step - ROOM.above * line.size;
    for (let x = 0; x < width; x++) {
      const across = left + x * step;
      copy[y * width + x] = shadeAt(page, across - slope * below, start + slope * (across - line.left) + below);
    }
  }
  return copy;
}

/** Blurs along rows when `stride` is 1, and along columns when it is the width. */
function blurred(copy: Uint8ClampedArray, stride: number): Uint8ClampedArray {
  const result = new Uint8ClampedArray(copy);
  for (let at = 2 * stride; at < copy.length - 2 * stride; at++) {
    const near = (copy[at - stride] ?? 0) + (copy[at] ?? 0) + (copy[at + stride] ?? 0);
    result[at] = (near + (copy[at - 2 * stride] ?? 0) + (copy[at + 2 * stride] ?? 0)) / 5;
  }
  return result;
}

function sharpened(copy: Uint8ClampedArray, width: number): Uint8ClampedArray {
  const soft = blurred(blurred(copy, 1), width);
  return copy.map((shade, at) => shade + SHARPENING * (shade - (soft[at] ?? 0)));
}

function blackOnWhite(copy: Uint8ClampedArray): Uint8ClampedArray {
  const shades = copy.toSorted();
  const ink = shades[Math.floor(shades.length * DARKER_THAN.ink)] ?? 0;
  const paper = shades[Math.floor(shades.length * DARKER_THAN.paper)] ?? WHITE;
  const gain = WHITE / Math.max(1, paper - ink);
  return copy.map((shade) => (shade - ink) * gain);
}

export function lineSheet(page: PagePicture, lines: readonly Line[]): LineSheet {
  const width = Math.max(...lines.map(widthOnSheet)) + 2 * GAP;
  const height = lines.length * (COPY_HEIGHT + GAP) + GAP;
  const pixels = new Uint8Array(width * height).fill(WHITE);
  for (const [row, line] of lines.entries()) {
    const length = widthOnSheet(line);
    const copy = blackOnWhite(sharpened(copyOf(page, line, length, COPY_HEIGHT), length));
    const corner = (GAP + row * (COPY_HEIGHT + GAP)) * width + GAP;
    for (let y = 0; y < COPY_HEIGHT; y++) pixels.set(copy.subarray(y * length, (y + 1) * length), corner + y * width);
  }

  function wordsOf(row: number, words: readonly Word[]): Word[] {
    const line = lines[row];
    if (!line) return [];
    const onPage = (x: number): number => startOf(line) + (x - GAP) * stepOf(line);
    return words
      .filter(({ top, bottom }) => Math.floor((top + bottom - GAP) / 2 / (COPY_HEIGHT + GAP)) === row)
      .map((word) => ({ ...word, left: onPage(word.left), right: onPage(word.right) }));
  }

  return { picture: { pixels, width, height, dpi: SHEET_DPI }, wordsOf };
}
