import type { Block } from "./content";
import { isPageNumber, type Paragraph, plainBlocks, wordsIn } from "./pdf-text";
import { writeText } from "./write-text";

/** How many letters around the last known place a line is looked for. */
const SEARCHED = { before: 10_000, after: 30_000 };
/** A shorter text may be found anywhere by chance, so it tells a place only if it is a word that comes next. */
const SHORTEST_LANDMARK = 12;
const SHORTEST_WORD = 4;

/** `place` counts the letters of the blocks up to the last line that was found. */
type Line = { text: string; words: string[]; isThere: boolean; place: number };

/** Makes a function that takes words out of a stock if all of them are left, and says whether it did. */
function stockOf(all: string[]): (words: string[]) => boolean {
  const left = new Map<string, number>();
  const add = (words: string[], step: number): void => {
    for (const word of words) left.set(word, (left.get(word) ?? 0) + step);
  };
  add(all, 1);
  return (words) => {
    add(words, -1);
    const wereLeft = words.every((word) => (left.get(word) ?? 0) >= 0);
    if (!wereLeft) add(words, 1);
    return wereLeft;
  };
}

/** Says of each line whether the words of the blocks hold it. Each of those words answers for one line only. */
function findLines(paragraphs: Paragraph[], blockWords: string[]): Line[][] {
  const letters = blockWords.join("");
  const take = stockOf(blockWords);
  let place = 0;

  function findWhole(words: string[], isAtEdge: boolean): boolean {
    const wanted = words.join("");
    if (wanted.length < SHORTEST_LANDMARK) {
      const near = letters.slice(place, place + 2 * SHORTEST_LANDMARK).indexOf(wanted);
      if (near === 0 || (near > 0 && wanted.length >= SHORTEST_WORD)) place += near + wanted.length;
      return false;
    }
    const ahead = letters.slice(place, place + SEARCHED.after).indexOf(wanted);
    if (ahead >= 0 && take(words)) {
      place += ahead + wanted.length;
      return true;
    }
    const behind = letters.slice(Math.max(0, place - SEARCHED.before), place);
    return !isAtEdge && behind.includes(wanted) && take(words);
  }

  const found = paragraphs.map(({ lines, isAtEdge }) =>
    lines.map((text) => {
      const words = wordsIn(text);
      return { text, words, isThere: findWhole(words, isAtEdge), place };
    }),
  );
  // A table's cells come in another order, so the words that are left over answer for the other lines.
  // A lone number would fit anywhere, and so comes last.
  const others = found.flat().filter(({ isThere }) => !isThere);
  for (const line of others.sort((one, other) => other.words.join("").length - one.words.join("").length)) {
    line.isThere = take(line.words);
  }
  return found;
}

/** Adds the lines that the blocks lack, each after the block that holds the text before it. */
export function withMissingLines(blocks: Block[], all: Paragraph[]): Block[] {
  const blockWords = blocks.map((block) => wordsIn(writeText([block])));
  const blockEnds: number[] = [];
  for (const words of blockWords) blockEnds.push((blockEnds.at(-1) ?? 0) + words.join("").length);

  // A header or footer is wanted once, and a page's number not at all.
  const edges = new Set<string>();
  const paragraphs = all.filter((paragraph) => {
    const text = paragraph.lines.join("\n");
    const isRepeated = paragraph.isAtEdge && edges.has(text);
    if (paragraph.isAtEdge) edges.add(text);
    return !isRepeated && !isPageNumber(paragraph);
  });

  const added = new Map<number, Block[]>();
  let after = -1;
  let place = 0;
  for (const [at, lines] of findLines(paragraphs, blockWords.flat()).entries()) {
    const missing = lines.filter(({ isThere }) => !isThere);
    place = (missing[0] ?? lines.at(-1))?.place ?? place;
    const more = paragraphs[at]?.pictures ?? (missing.length > 0 ? plainBlocks(missing.map(({ text }) => text)) : []);
    while ((blockEnds[after] ?? 0) < place) after++;
    if (!added.has(after)) added.set(after, []);
    for (const block of more) added.get(after)?.push(block);
  }
  return [...(added.get(-1) ?? []), ...blocks.flatMap((block, at) => [block, ...(added.get(at) ?? [])])];
}
