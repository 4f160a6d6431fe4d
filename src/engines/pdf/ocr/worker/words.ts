import type { Line, Paragraph, Word } from "./hocr";

/** The scripts that put no space between words, with their punctuation. */
const UNSPACED = /[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\uff01-\uff65]/u;
/** In line heights. A wider gap parts columns, in any script. */
const WIDEST_GAP_IN_A_RUN = 1.5;

export const isUnspaced = (text: string): boolean => UNSPACED.test(text);

function continuesRun(before: Word, word: Word, line: Line): boolean {
  const gap = line.runs === "across" ? word.left - before.right : word.top - before.bottom;
  const touching = [[...before.text].at(-1) ?? "", [...word.text][0] ?? ""];
  return touching.every(isUnspaced) && gap < WIDEST_GAP_IN_A_RUN * line.size;
}

/** What spaces stand between. Tesseract cuts Chinese and Japanese into pieces, and a search would not span those. */
export function spacedWords(line: Line): Word[] {
  const words: Word[] = [];
  for (const word of line.words) {
    const before = words.at(-1);
    if (!before || !continuesRun(before, word, line)) {
      words.push({ ...word });
      continue;
    }
    before.text += word.text;
    before.right = Math.max(before.right, word.right);
    before.bottom = Math.max(before.bottom, word.bottom);
  }
  return words;
}

/** A line of text for each line, and an empty one between paragraphs. */
export function plainText(paragraphs: readonly Paragraph[]): string {
  const textOf = (line: Line): string =>
    spacedWords(line)
      .map(({ text }) => text)
      .join(" ");
  return paragraphs.map((lines) => lines.map(textOf).join("\n")).join("\n\n");
}
