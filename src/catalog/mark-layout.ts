import { type FormatId, isOfKind } from "./formats";
import type { OptionsOf } from "./options/spec";
import type { PdfMarkOptions, WATERMARK_OPTIONS } from "./options/stamps";

// Where a watermark or a page number goes. PDFs and pictures share these rules.

export type WatermarkOptions = OptionsOf<typeof WATERMARK_OPTIONS>;

export type Size = { width: number; height: number };

/** Text is measured at a font size of 1. A document's page is measured in the units of the page that it marks. */
export type Mark = Size & {
  kind: "text" | "picture" | "document";
  /** What a box adds to the size, in the page's units. It does not grow with the mark. */
  frame?: Size;
};

type Wishes = Pick<WatermarkOptions, "position"> & Partial<PdfMarkOptions>;

export type MarkLayout = {
  scale: number;
  /** Degrees anticlockwise. */
  angle: number;
  opacity: number;
  /** The upright rectangle that a copy fills, once it is scaled and turned. */
  bounds: Size;
  /** The middle of each copy, from the page's lower left corner. */
  centres: { x: number; y: number }[];
};

const USUAL_MARGIN = 5;
const FAINT = 0.3;
/** Of the page's shorter side, which makes 18 points on A4. */
const EDGE_FONT_SIZE = 0.03;
const TILE_PITCH = 1.3;
const MOST_TILES_ACROSS = 20;
const NO_FRAME: Size = { width: 0, height: 0 };
/** For a text whose box alone is too large. */
const LEAST_SCALE = 0.001;

export function kindOfImage(format: FormatId | undefined): Mark["kind"] {
  return format && isOfKind(format, "image") ? "picture" : "document";
}

function turned({ width, height }: Size, degrees: number): Size {
  const radians = (degrees * Math.PI) / 180;
  const [cos, sin] = [Math.abs(Math.cos(radians)), Math.abs(Math.sin(radians))];
  return { width: width * cos + height * sin, height: width * sin + height * cos };
}

function scaled({ width, height, frame = NO_FRAME }: Mark, scale: number): Size {
  return { width: width * scale + frame.width, height: height * scale + frame.height };
}

/** The scale that the wishes state outright, if they do. */
function statedScale(page: Size, mark: Mark, { page_share, scale, font_size }: Wishes): number | undefined {
  if (page_share === undefined) return scale ?? font_size;
  const side = mark.kind !== "text" && mark.height > mark.width ? "height" : "width";
  return ((page[side] * page_share) / 100 - (mark.frame ?? NO_FRAME)[side]) / mark[side];
}

function alongDiagonal(page: Size, mark: Size, diagonal: Wishes["diagonal"]): number {
  const slope = (Math.atan2(page.height, page.width) * 180) / Math.PI;
  const rising = mark.height > mark.width ? slope - 90 : slope;
  return diagonal === "up" ? rising : -rising;
}

/** `largest` is the scale at which the mark just fits within the margins. */
function scaleOf(page: Size, mark: Mark, wishes: Wishes, largest: number): number {
  const { kind } = mark;
  const { size, position, fit = true } = wishes;
  if (size !== undefined) return (largest * size) / 100;
  const stated = statedScale(page, mark, wishes);
  if (stated !== undefined) return fit ? Math.min(stated, largest) : stated;
  if (position === "tile") return largest * 0.25;
  if (kind === "document") return Math.min(1, largest);
  if (position === "center") return largest * (kind === "text" ? 0.8 : 0.5);
  return kind === "text" ? Math.min(EDGE_FONT_SIZE * Math.min(page.width, page.height), largest) : largest * 0.2;
}

/** Rows from the middle outwards, with every second one shifted like bricks. */
function tiles(page: Size, tile: Size): MarkLayout["centres"] {
  const across = Math.max(tile.width * TILE_PITCH, page.width / MOST_TILES_ACROSS);
  const up = Math.max(tile.height * TILE_PITCH, tile.width / 2, page.height / MOST_TILES_ACROSS);
  const steps = (length: number, pitch: number): number[] => {
    const reach = Math.ceil(length / 2 / pitch) + 1;
    return Array.from({ length: 2 * reach + 1 }, (_, at) => at - reach);
  };
  return steps(page.height, up)
    .flatMap((row) =>
      steps(page.width, across).map((column) => ({ x: (column + (row % 2) / 2) * across, y: row * up })),
    )
    .filter(({ x, y }) => Math.abs(x) * 2 < page.width + tile.width && Math.abs(y) * 2 < page.height + tile.height)
    .map(({ x, y }) => ({ x: x + page.width / 2, y: y + page.height / 2 }));
}

export function layOutMark(page: Size, mark: Mark, wishes: Wishes): MarkLayout {
  const { position, diagonal, fit = true, offset_x = 0, offset_y = 0 } = wishes;
  const coversContent = mark.kind !== "document" && (position === "center" || position === "tile");
  const usualAngle = coversContent && mark.kind === "text" ? 45 : 0;
  const angle = diagonal ? alongDiagonal(page, mark, diagonal) : (wishes.angle ?? usualAngle);
  const opacity = wishes.opacity ?? (coversContent ? FAINT : 1);
  const marginPercent = wishes.margin ?? (mark.kind === "document" ? 0 : USUAL_MARGIN);
  const margin = (Math.min(page.width, page.height) * marginPercent) / 100;
  const [own, frame] = [turned(mark, angle), turned(mark.frame ?? NO_FRAME, angle)];
  const fitting = (side: keyof Size): number => (page[side] - 2 * margin - frame[side]) / own[side];
  const wanted = scaleOf(page, mark, wishes, Math.min(fitting("width"), fitting("height")));
  const scale = wanted > 0 ? wanted : LEAST_SCALE;
  const bounds = turned(scaled(mark, scale), angle);
  // A slanted mark that need not fit is placed as if it were level, and then turns about its middle.
  const placed = fit || angle % 90 === 0 ? bounds : scaled(mark, scale);

  function along(side: keyof Size, low: string, high: string): number {
    if (position.includes(low)) return margin + placed[side] / 2;
    return position.includes(high) ? page[side] - margin - placed[side] / 2 : page[side] / 2;
  }
  const centre = { x: along("width", "left", "right"), y: along("height", "bottom", "top") };
  const centres = position === "tile" ? tiles(page, bounds) : [centre];
  return { scale, angle, opacity, bounds, centres: centres.map(({ x, y }) => ({ x: x + offset_x, y: y + offset_y })) };
}
