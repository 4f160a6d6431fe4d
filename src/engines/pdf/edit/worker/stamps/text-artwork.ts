import { channelsOf } from "../../../../../catalog/options/pictures";
import { linesOf } from "../../../../../catalog/options/stamps";
import { operands } from "../page-drawing";
import type { TextSetter } from "../text";
import type { Artwork } from "./artwork";

/** Every line is at least this tall, so that the numbers of all pages stand on one baseline. */
const LINE = { above: 0.8, below: 0.25, gap: 0.15 };
/** Keeps a text of marks alone, which has no width, from being scaled without end. */
const LEAST_WIDTH = 0.25;

/** Grey is valid in PDF/A whatever the file's colour profile is, and prints with black ink only. */
function fillWith(colour: string): string {
  const channels = channelsOf(colour).map((channel) => channel / 255);
  return new Set(channels).size === 1 ? `${operands(channels.slice(0, 1))} g\n` : `${operands(channels)} rg\n`;
}

/** Lines keep to the side of the page that `position` names, and are otherwise centred. */
export function textArtwork(setter: TextSetter, text: string, style: { color: string; position: string }): Artwork {
  const lines = linesOf(text).map((line) => setter.shape(line));
  const width = Math.max(LEAST_WIDTH, ...lines.map((line) => line.width));
  const indent = style.position.endsWith("left") ? 0 : style.position.endsWith("right") ? 1 : 0.5;
  const shown: string[] = [];
  let top = -LINE.gap;
  for (const line of lines.toReversed()) {
    const baseline = top + LINE.gap + Math.max(line.below, LINE.below);
    shown.unshift(setter.show(line, 1, (width - line.width) * indent, baseline));
    top = baseline + Math.max(line.above, LINE.above);
  }
  const content = fillWith(style.color) + shown.join("");
  return { kind: "text", width, height: top, content, resources: { "/Font": setter.fonts } };
}
