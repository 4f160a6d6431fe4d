import { type FormatId, isOfKind } from "./formats";
import type { OptionsOf } from "./options/spec";
import type { WATERMARK_OPTIONS } from "./options/stamps";

// Where a watermark or a page number goes. PDFs and pictures share these rules.

export type WatermarkOptions = OptionsOf<typeof WATERMARK_OPTIONS>;

type Size = { width: number; height: number };

/** Text is measured at a font size of 1. A document's page is measured in the units of the page that it marks. */
export type Mark = Size & { kind: "text" | "picture" | "document" };

type Wishes = Pick<WatermarkOptions, "position" | "angle" | "size" | "margin" | "font_size" | "opacity">;

export type MarkLayout = {
  scale: number;
  /** Degrees anticlockwise. */
  angle: number;
  opacity: number;
  /** The middle of each copy, from the page's lower left corner. */
  centres: { x: number; y: number }[];
};

const USUAL_MARGIN = 5;
const FAINT = 0.3;
/** Of the page's shorter side, which makes 18 points on A4. */
const EDGE_FONT_SIZE = 0.03;
const TILE_PITCH = 1.3;
const MOST_TILES_ACROSS = 20;

export function kindOfImage(format: FormatId | undefined): Mark["kind"] {
  return format && isOfKind(format, "image") ? "picture" : "document";
}

function turned({ width, height }: Size, degrees: number): Size {
  const radians = (degrees * Math.PI) / 180;
  const [cos, sin] = [Math.abs(Math.cos(radians)), Math.abs(Math.sin(radians))];
  return { width: width * cos + height * sin, height: width * sin + height * cos };
}

/** `largest` is the scale at which the mark just fits within the margins. */
function scaleOf(page: Size, { kind }: Mark, { size, font_size, position }: Wishes, largest: number): number {
  if (size !== undefined) return (largest * size) / 100;
  if (font_size !== undefined) return Math.min(font_size, largest);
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
  const { position } = wishes;
  const coversContent = mark.kind !== "document" && (position === "center" || position === "tile");
  const angle = wishes.angle ?? (coversContent && mark.kind === "text" ? 45 : 0);
  const opacity = wishes.opacity ?? (coversContent ? FAINT : 1);
  const marginPercent = wishes.margin ?? (mark.kind === "document" ? 0 : USUAL_MARGIN);
  const margin = (Math.min(page.width, page.height) * marginPercent) / 100;
  const bounds = turned(mark, angle);
  const largest = Math.min((page.width - 2 * margin) / bounds.width, (page.height - 2 * margin) / bounds.height);
  const scale = scaleOf(page, mark, wishes, largest);
  const [width, height] = [bounds.width * scale, bounds.height * scale];
  if (position === "tile") return { scale, angle, opacity, centres: tiles(page, { width, height }) };

  function along(length: number, extent: number, low: string, high: string): number {
    if (position.includes(low)) return margin + extent / 2;
    return position.includes(high) ? length - margin - extent / 2 : length / 2;
  }
  const centre = { x: along(page.width, width, "left", "right"), y: along(page.height, height, "bottom", "top") };
  return { scale, angle, opacity, centres: [centre] };
}
