import { textWidth } from "../survey";

// LibreOffice does not fit the rows of an xlsx to their text when it prints one, so a row that wraps states its height.

/** In points. Scripts such as Chinese have taller lines. */
export const LINE_HEIGHTS = { usual: 12.8, tall: 15.5 };
const TALLEST_ROW = 409;

/** A word with its space, or a piece of a long one. */
const WORD = /\S{1,24} ?|\s/gu;

function linesOf(paragraph: string, columnWidth: number): number {
  let lines = 1;
  let used = 0;
  for (const word of paragraph.match(WORD) ?? []) {
    const width = textWidth(word);
    if (used > 0 && used + width > columnWidth) {
      lines++;
      used = 0;
    }
    for (used += width; used > columnWidth; used -= columnWidth) lines++;
  }
  return lines;
}

/** A generous guess in points, for text that wraps in a column of that many ems. */
export function wrappedHeight(text: string, columnWidth: number): number {
  // A column is one em wider than its text, and half of that is padding.
  const lines = text.split("\n").reduce((sum, paragraph) => sum + linesOf(paragraph, columnWidth + 0.5), 0);
  const lineHeight = /[\u0590-\u1fff\u2e80-\uffff]/.test(text) ? LINE_HEIGHTS.tall : LINE_HEIGHTS.usual;
  return Math.min(Math.ceil(lines * lineHeight), TALLEST_ROW);
}
