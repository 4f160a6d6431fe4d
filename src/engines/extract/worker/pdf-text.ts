import { fold } from "../../../readers/words/search";
import { type Block, paragraphOf } from "./content";

// The text of a PDF as poppler and OCR give it: lines and paragraphs, with a form feed after each page.

const BULLET = /^(?:[•◦▪■●○] *|[·*-] +)(?=\S)/;
const DOTTED_LEADER = /(\. ?){5}/;
const PAGE_NUMBER = /^[-– ]*(page )?\d{1,4}( ?(of|\/) ?\d{1,4})?[-– ]*$/i;
/** A line this long, in letters and as a share of its paragraph's usual line, was broken only by the page's edge. */
const FULL_LINE = { letters: 45, share: 0.75 };

/** A script without spaces is compared letter by letter. Signs count where losing one would change a statement. */
const UNSPACED = "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}";
const WORD = new RegExp(`[${UNSPACED}\\p{Sc}≤≥<>=±≈×÷%\\ufffd]|\\p{Nd}+|[\\p{L}--[${UNSPACED}]]+`, "gv");

export const wordsIn = (text: string): string[] => fold(text).match(WORD) ?? [];

/** `isAtEdge` is set for a page's first and last paragraphs, which may be its header, its footer or its number. */
export type Paragraph = { lines: string[]; isAtEdge: boolean; pictures?: Block[] };

export const isPageNumber = ({ lines, isAtEdge }: Paragraph): boolean => isAtEdge && PAGE_NUMBER.test(lines.join("\n"));

/** A page's pictures follow its text, as a paragraph with no lines. */
export function paragraphsIn(text: string, picturesByPage: ReadonlyMap<number, Block[]>): Paragraph[] {
  return text.split("\f").flatMap((page, number) => {
    const texts = page
      .split(/\n\s*\n/)
      .map((each) => each.trim())
      .filter(Boolean);
    const paragraphs = texts.map((each, at) => ({
      lines: each.split("\n"),
      isAtEdge: at === 0 || at === texts.length - 1,
    }));
    const pictures = picturesByPage.get(number);
    return pictures ? [...paragraphs, { lines: [], isAtEdge: false, pictures }] : paragraphs;
  });
}

function joinedLines(lines: string[]): string {
  const usual = lines.map(({ length }) => length).sort((one, other) => one - other)[Math.floor(lines.length / 2)] ?? 0;
  const isFull = (line: string): boolean =>
    line.length >= Math.max(FULL_LINE.letters, usual * FULL_LINE.share) && !DOTTED_LEADER.test(line);
  return lines.map((line) => line + (isFull(line) ? " " : "\n")).join("");
}

/** A paragraph of plain text, which may end in a list. */
export function plainBlocks(lines: string[]): Block[] {
  const groups: string[][] = [[]];
  for (const line of lines) {
    if (BULLET.test(line)) groups.push([]);
    groups.at(-1)?.push(line.replace(BULLET, ""));
  }
  const [lead = [], ...items] = groups;
  const list: Block = { kind: "list", items: items.map((item) => ({ blocks: [paragraphOf(joinedLines(item))] })) };
  return [paragraphOf(joinedLines(lead)), list];
}

/** Makes a test of whether the paragraphs hold a text, word after word. Whole lines may come in another order. */
export function quotationTest(paragraphs: Paragraph[]): (text: string) => boolean {
  const lines = paragraphs.flatMap(({ lines }) => lines.map(wordsIn));
  const lineStarts = new Set(lines.map((words) => words[0]));
  const lineEnds = new Set(lines.map((words) => words.at(-1)));
  const known = new Set(lines.flat());
  const pairs = new Set(lines.flatMap((words) => words.slice(1).map((word, at) => `${words[at]} ${word}`)));
  const follows = (before: string | undefined, word: string): boolean =>
    before === undefined || pairs.has(`${before} ${word}`) || (lineEnds.has(before) && lineStarts.has(word));
  return (text) => wordsIn(text).every((word, at, words) => known.has(word) && follows(words[at - 1], word));
}
