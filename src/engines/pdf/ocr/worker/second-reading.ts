import type { Line, Paragraph, Word } from "./hocr";
import { lineSheet, widthOnSheet } from "./line-sheet";
import type { PagePicture } from "./page-picture";
import { isUnspaced } from "./words";

// Lines with an unsure word are read again from a cleaner copy. Neither reading is the better one throughout,
// but where they differ, the surer one is more often right.

/** Tesseract gives clear print 90 or more. A line with a word below this is read again. */
const UNSURE = 85;
/** The second reading must be surer by more than this. */
const LEAST_GAIN = 5;
/** Readings that differ by more letters than this are not of the same words: a box is wrong, or a word was missed. */
const MOST_EXTRA_LETTERS = 2;
/** These keep the sheet no larger than the largest page. */
const SHEET = { lines: 120, width: 4000 };

/** The words that the two readings have for one stretch of a line. One may have split what the other joined. */
type Rivals = { first: Word[]; second: Word[] };

const leastConfidence = (words: readonly Word[]): number => Math.min(...words.map(({ confidence }) => confidence));
const lettersIn = (words: readonly Word[]): number => words.reduce((sum, { text }) => sum + text.length, 0);

/** Tesseract's boxes are rough, so those of neighbours may overlap a little. */
function sharePlace(one: Word, other: Word): boolean {
  const shared = Math.min(one.right, other.right) - Math.max(one.left, other.left);
  return shared > Math.min(one.right - one.left, other.right - other.left) / 2;
}

function rivalsIn(first: readonly Word[], second: readonly Word[]): Rivals[] {
  const stretches: Rivals[] = [];
  for (const word of first) {
    const others = second.filter((other) => sharePlace(word, other));
    const last = stretches.at(-1);
    if (last?.second.some((other) => others.includes(other))) {
      last.first.push(word);
      last.second = second.filter((other) => last.second.includes(other) || others.includes(other));
    } else {
      stretches.push({ first: [word], second: others });
    }
  }
  return stretches;
}

function surerOf({ first, second }: Rivals): Word[] {
  const isSameStretch = second.length > 0 && Math.abs(lettersIn(first) - lettersIn(second)) <= MOST_EXTRA_LETTERS;
  if (!isSameStretch || leastConfidence(second) <= leastConfidence(first) + LEAST_GAIN) return first;
  const top = Math.min(...first.map((word) => word.top));
  const bottom = Math.max(...first.map((word) => word.bottom));
  return second.map((word, at) => {
    const place = first.length === second.length ? first[at] : { top, bottom };
    return { ...word, ...place, text: word.text, confidence: word.confidence };
  });
}

/** The surer of two readings of a line, word by word. A word that only the second has is not added. */
export const surerWords = (first: readonly Word[], second: readonly Word[]): Word[] =>
  rivalsIn(first, second).flatMap(surerOf);

function isWorthReadingAgain(line: Line): boolean {
  // In a script without spaces, two readings do not agree on where the words are.
  if (line.runs !== "across" || line.words.some(({ text }) => isUnspaced(text))) return false;
  return leastConfidence(line.words) < UNSURE && widthOnSheet(line) <= SHEET.width;
}

/** `paragraphs` were read in `picture`. `read` is called once at most. */
export async function withSecondReading(
  paragraphs: Paragraph[],
  picture: PagePicture,
  read: (sheet: PagePicture) => Promise<Paragraph[]>,
): Promise<Paragraph[]> {
  const unsure = paragraphs.flat().filter(isWorthReadingAgain).slice(0, SHEET.lines);
  if (unsure.length === 0) return paragraphs;
  const sheet = lineSheet(picture, unsure);
  const words = (await read(sheet.picture)).flat().flatMap((line) => line.words);

  function corrected(line: Line): Line {
    const row = unsure.indexOf(line);
    return row < 0 ? line : { ...line, words: surerWords(line.words, sheet.wordsOf(row, words)) };
  }
  return paragraphs.map((lines) => lines.map(corrected));
}
