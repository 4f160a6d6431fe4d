import type { Area, Line, Paragraph } from "./hocr";
import type { PagePicture } from "./page-picture";

// Tesseract finds no layout on a page that lies more than a degree or two askew. It reads a straightened copy instead.

const DEGREE = Math.PI / 180;
/** In degrees. A smaller skew does less harm than resampling the letters would. */
const SKEW = { least: 1.5, most: 15, step: 0.25 };
/** Lines of text must stand out this much better at an angle than level. A photo has no such angle. */
const LEAST_GAIN = 1.3;
/** Enough to see lines of text. */
const SAMPLES_PER_INCH = 60;
const EDGE_CONTRAST = 64;
const WHITE = 255;

/** Where it gets darker downwards. Unlike all dark pixels, these leave out black borders and shaded boxes. */
function upperEdges({ pixels, width, height }: PagePicture, step: number): { xs: number[]; ys: number[] } {
  const edges = { xs: [] as number[], ys: [] as number[] };
  for (let y = step; y < height; y += step) {
    for (let x = 0; x < width; x += step) {
      if ((pixels[(y - step) * width + x] ?? 0) - (pixels[y * width + x] ?? 0) < EDGE_CONTRAST) continue;
      edges.xs.push(x / step);
      edges.ys.push(y / step);
    }
  }
  return edges;
}

/** The angle in radians by which the lines fall to the right, or 0 for a page that is best read as it lies. */
export function skewOf(picture: PagePicture): number {
  const step = Math.max(1, Math.round(picture.dpi / SAMPLES_PER_INCH));
  const { xs, ys } = upperEdges(picture, step);
  const margin = Math.ceil(picture.width / step);

  /** At the right angle, a few rows have most of the edges. */
  function sharpness(degrees: number): number {
    const slope = Math.tan(degrees * DEGREE);
    const rows = new Uint32Array(Math.ceil(picture.height / step) + 2 * margin);
    for (let at = 0; at < xs.length; at++) {
      const row = Math.round(margin + (ys[at] ?? 0) - slope * (xs[at] ?? 0));
      rows[row] = (rows[row] ?? 0) + 1;
    }
    return rows.reduce((sum, count) => sum + count * count, 0);
  }

  let best = { degrees: 0, sharpness: LEAST_GAIN * sharpness(0) };
  for (let degrees = -SKEW.most; degrees <= SKEW.most; degrees += SKEW.step) {
    const found = sharpness(degrees);
    if (found > best.sharpness) best = { degrees, sharpness: found };
  }
  return Math.abs(best.degrees) < SKEW.least ? 0 : best.degrees * DEGREE;
}

export type Straightened = {
  picture: PagePicture;
  /** Moves what was read in the straightened picture to its place in the skewed one. */
  putBack(paragraphs: readonly Paragraph[]): Paragraph[];
};

export function straightened(skewed: PagePicture, angle: number): Straightened {
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  const width = Math.ceil(skewed.width * cos + skewed.height * Math.abs(sin));
  const height = Math.ceil(skewed.height * cos + skewed.width * Math.abs(sin));
  const skewedX = (x: number, y: number): number => skewed.width / 2 + (x - width / 2) * cos - (y - height / 2) * sin;
  const skewedY = (x: number, y: number): number => skewed.height / 2 + (x - width / 2) * sin + (y - height / 2) * cos;

  function shadeAt(x: number, y: number): number {
    if (x < 0 || y < 0 || x >= skewed.width - 1 || y >= skewed.height - 1) return WHITE;
    const at = Math.floor(y) * skewed.width + Math.floor(x);
    const [across, down] = [x - Math.floor(x), y - Math.floor(y)];
    const inRow = (start: number): number =>
      (skewed.pixels[start] ?? 0) * (1 - across) + (skewed.pixels[start + 1] ?? 0) * across;
    return Math.round(inRow(at) * (1 - down) + inRow(at + skewed.width) * down);
  }

  const pixels = new Uint8Array(width * height);
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) pixels[y * width + x] = shadeAt(skewedX(x, y), skewedY(x, y));
  }

  function moved<Moved extends Area>(area: Moved): Moved {
    const { left, top, right, bottom } = area;
    const [x, y] = [(left + right) / 2, (top + bottom) / 2];
    const [across, down] = [skewedX(x, y) - x, skewedY(x, y) - y];
    return { ...area, left: left + across, top: top + down, right: right + across, bottom: bottom + down };
  }

  function movedLine(line: Line): Line {
    const result = moved(line);
    const slope = Math.tan(angle + Math.atan(line.baseline.slope));
    const [x, y] = [line.left, line.baseline.start];
    const start = skewedY(x, y) + slope * (result.left - skewedX(x, y));
    return { ...result, words: line.words.map(moved), baseline: { start, slope } };
  }

  return {
    picture: { pixels, width, height, dpi: skewed.dpi },
    putBack: (paragraphs) => paragraphs.map((lines) => lines.map(movedLine)),
  };
}
