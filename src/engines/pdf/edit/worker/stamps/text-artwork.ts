import { channelsOf } from "../../../../../catalog/options/pictures";
import { type Alignment, alignmentOf, linesOf } from "../../../../../catalog/options/stamps";
import { operands } from "../page-drawing";
import type { Line, TextSetter } from "../text";
import type { Artwork } from "./artwork";

/** Every line is at least this tall, so that the numbers of all pages stand on one baseline. */
const LINE = { above: 0.8, below: 0.25, gap: 0.15 };
/** Keeps a text of marks alone, which has no width, from being scaled without end. */
const LEAST_WIDTH = 0.25;

/** Grey is valid in PDF/A whatever the file's colour profile is, and prints with black ink only. */
export function paintWith(colour: string, use: "fill" | "stroke"): string {
  const channels = channelsOf(colour).map((channel) => channel / 255);
  const fill = new Set(channels).size === 1 ? `${operands(channels.slice(0, 1))} g\n` : `${operands(channels)} rg\n`;
  return use === "fill" ? fill : fill.toUpperCase();
}

const INDENTS: Record<Alignment, number> = { left: 0, center: 0.5, right: 1, justify: 0 };

/** Widens a line's spaces until it has this width. */
function justified(line: Line, width: number): Line {
  const spaces = line.clusters.filter(({ text }) => text === " ").length;
  if (spaces === 0) return line;
  const clusters = line.clusters.map((cluster) => {
    if (cluster.text !== " ") return cluster;
    const extra = ((width - line.width) / spaces) * cluster.font.face.unitsPerEm;
    return { ...cluster, glyphs: cluster.glyphs.map((glyph) => ({ ...glyph, advance: glyph.advance + extra })) };
  });
  return { ...line, width, clusters };
}

type Style = { color: string; position: string; align?: Alignment };

export function textArtwork(setter: TextSetter, text: string, style: Style): Artwork {
  const lines = linesOf(text).map((line) => setter.shape(line));
  const width = Math.max(LEAST_WIDTH, ...lines.map((line) => line.width));
  const align = alignmentOf(style);
  const shown: string[] = [];
  let top = -LINE.gap;
  for (const line of lines.toReversed()) {
    const baseline = top + LINE.gap + Math.max(line.below, LINE.below);
    const spaced = align === "justify" ? justified(line, width) : line;
    shown.unshift(setter.show(spaced, 1, (width - line.width) * INDENTS[align], baseline));
    top = baseline + Math.max(line.above, LINE.above);
  }
  const content = paintWith(style.color, "fill") + shown.join("");
  return { kind: "text", width, height: top, content, resources: { "/Font": setter.fonts } };
}
