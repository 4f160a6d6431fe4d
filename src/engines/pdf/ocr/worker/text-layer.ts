import { hasRightToLeft } from "../../../../core/text-direction";
import type { Matrix } from "../../edit/worker/page-drawing";
import { CHARACTER_WIDTH, DEPTH, type GlyphlessFont } from "./glyphless-font";
import type { Line, Word } from "./hocr";
import type { Reading } from "./read-picture";
import { spacedWords } from "./words";

export const FONT_NAME = "/Text";

/** In font sizes. Readers run words together that are any closer, even with a space between them. */
const NARROWEST_SPACE = 0.2;
/** In font sizes. A space that is stretched over a wider gap would join the columns of a table. */
const WIDEST_SPACE = 1;

/** In font sizes. A line that falls less gets one baseline, so that every reader sees it as one line. */
const SLIGHT_FALL = 0.25;

/** Numbers and Latin letters read from the left, also inside a word that reads from the right. */
const PIECES = /[\p{N}\p{sc=Latin}]+(?:[.,:/-][\p{N}\p{sc=Latin}]+)*|./gsu;

/** A PDF holds text in the order in which it is seen, and readers turn it back. */
function asSeen(text: string, line: Line): string[] {
  const readsFromRight =
    hasRightToLeft(text) || (!/[\p{L}]/u.test(text) && line.words.some((word) => hasRightToLeft(word.text)));
  return [...(readsFromRight ? (text.match(PIECES) ?? []).reverse().join("") : text)];
}

/** Where a word starts and ends, measured in the direction of its line. */
function extentOf({ left, top, right, bottom }: Word, { runs }: Line): { start: number; end: number } {
  if (runs === "down") return { start: top, end: bottom };
  return runs === "up" ? { start: -bottom, end: -top } : { start: left, end: right };
}

/** On a skewed line each word is level, at its own height. Readers cut a word that slopes into pieces. */
function placeOf(word: Word, line: Line, start: number, size: number, pageHeight: number): Matrix {
  if (line.runs === "down") return [0, -1, 1, 0, line.left + DEPTH * size, pageHeight - start];
  if (line.runs === "up") return [0, 1, -1, 0, line.right - DEPTH * size, pageHeight + start];
  const { start: first, slope } = line.baseline;
  const { left, right } = Math.abs(slope) * (line.right - line.left) < SLIGHT_FALL * size ? line : word;
  const baseline = first + slope * ((left + right) / 2 - line.left);
  return [1, 0, 0, 1, start, pageHeight - baseline];
}

const short = (number: number): number => Number(number.toFixed(2));

function showLine(line: Line, font: GlyphlessFont, pageHeight: number): string[] {
  const size = line.runs === "across" ? line.size : Math.max(1, line.right - line.left);
  const stretched = (characters: string[], width: number): string =>
    `${short((100 * width) / (characters.length * CHARACTER_WIDTH * size))} Tz ${font.encode(characters)} Tj`;
  const words = spacedWords(line)
    .map((word) => ({ word, ...extentOf(word, line) }))
    .sort((one, other) => one.start - other.start);
  const shown = words.map(({ word, start, end }, at) => {
    const next = words[at + 1]?.start ?? Number.POSITIVE_INFINITY;
    const width = Math.max(Math.min(end, next - NARROWEST_SPACE * size) - start, NARROWEST_SPACE * size);
    const gap = Math.max(NARROWEST_SPACE * size, Math.min(next - start - width, WIDEST_SPACE * size));
    const place = placeOf(word, line, start, size, pageHeight).map(short).join(" ");
    const space = at + 1 < words.length ? stretched([" "], gap) : "";
    return `${place} Tm ${stretched(asSeen(word.text, line), width)} ${space}`;
  });
  return [`${FONT_NAME} ${short(size)} Tf`, ...shown];
}

/** Content that shows each word invisibly, as wide as it is in the picture. Its unit is the picture's pixel. */
export function textLayer({ paragraphs, height }: Reading, font: GlyphlessFont): string {
  const lines = paragraphs.flat().flatMap((line) => showLine(line, font, height));
  return ["BT 3 Tr", ...lines, "ET\n"].join("\n");
}
