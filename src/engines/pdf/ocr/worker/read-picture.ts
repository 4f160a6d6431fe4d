import { type Area, keepWords, type Line, type Paragraph, type Word } from "./hocr";
import { type PagePicture, type Turn, turned, turnedArea } from "./page-picture";
import { isBlank, looksLikePaper } from "./paper";
import { withSecondReading } from "./second-reading";
import { skewOf, straightened } from "./skew";
import { detectTurn, recognise } from "./tesseract";
import { isUnspaced } from "./words";

/** What was read on a page. Its places are pixels in a picture of this size, which shows the page after `turn`. */
export type Reading = {
  paragraphs: Paragraph[];
  turn: Turn;
  width: number;
  height: number;
  /** Whether many of the words are likely to be wrong. */
  isDoubtful: boolean;
};

export type PictureToRead = {
  picture: PagePicture;
  languages: string;
  /** Where the page has real words, which must not be added a second time. */
  written: readonly Area[];
  /** For a working file. */
  path: string;
};

/** Tesseract's confidence is above `sure` for most print, and below `noise` for specks and the edges of pictures. */
const CONFIDENCE = { sure: 70, doubtful: 60, noise: 30 };
/** A page is upright when this share of its letters is level and sure. Upside down, hardly a fifth is. */
const UPRIGHT_SHARE = 0.6;
/** A page is turned only when it then has this many times the sure letters. */
const GAIN_TO_TURN = 1.5;
/** Real letters this many times as large as a word, such as a watermark's, are not that word. */
const OTHER_SIZE = 3;

/** On a page with real text, fewer letters than this are its bullets or its logo, and say nothing of how it lies. */
const STRAY_LETTERS = 12;
/** A page of short words, such as a table of small numbers, needs this many sure letters to count as legible. */
const LEAST_SURE_LETTERS = 8;

const wordsOf = (lines: readonly Line[]): Word[] => lines.flatMap(({ words }) => words);
const lettersIn = (words: readonly Word[]): number => words.reduce((sum, { text }) => sum + text.length, 0);
const isSure = ({ confidence }: Word): boolean => confidence >= CONFIDENCE.sure;
const sureLettersIn = (lines: readonly Line[]): number => lettersIn(wordsOf(lines).filter(isSure));

function confidenceOf(words: readonly Word[]): number {
  return words.reduce((sum, { text, confidence }) => sum + text.length * confidence, 0) / lettersIn(words);
}

/** Chinese and Japanese may run down an upright page. */
function standsUpright({ runs, words }: Line): boolean {
  return runs === "across" || (runs === "down" && words.some((word) => isSure(word) && isUnspaced(word.text)));
}

const uprightLetters = (paragraphs: Paragraph[]): number => sureLettersIn(paragraphs.flat().filter(standsUpright));

function isUpright(paragraphs: Paragraph[]): boolean {
  return paragraphs.length > 0 && uprightLetters(paragraphs) >= UPRIGHT_SHARE * lettersIn(wordsOf(paragraphs.flat()));
}

function covers(real: Area, word: Word, line: Line): boolean {
  const thickness = ({ left, top, right, bottom }: Area): number => Math.min(right - left, bottom - top);
  const [x, y] = [(word.left + word.right) / 2, (word.top + word.bottom) / 2];
  const isInside = x >= real.left && x <= real.right && y >= real.top && y <= real.bottom;
  return isInside && thickness(real) <= OTHER_SIZE * line.size;
}

/** Specks are read as a letter or two, now and then with confidence. */
function isLegible(paragraphs: Paragraph[]): boolean {
  const isLong = ({ text }: Word): boolean => (text.match(/[\p{L}\p{N}]/gu)?.length ?? 0) > 2 || isUnspaced(text);
  if (wordsOf(paragraphs.flat()).some((word) => isSure(word) && isLong(word))) return true;
  return isUpright(paragraphs) && uprightLetters(paragraphs) >= LEAST_SURE_LETTERS;
}

async function readLevel(picture: PagePicture, { path, languages }: PictureToRead): Promise<Paragraph[]> {
  const found = await recognise(picture, path, languages, "layout");
  // The search for a layout misses a word or two that stand alone.
  return found.length === 0 && looksLikePaper(picture) ? recognise(picture, path, languages, "one block") : found;
}

async function readTurned(page: PictureToRead, turn: Turn): Promise<Paragraph[]> {
  const picture = turned(page.picture, turn);
  const skew = skewOf(picture);
  const level = skew === 0 ? undefined : straightened(picture, skew);
  const read = await readLevel(level?.picture ?? picture, page);
  const found = level?.putBack(read) ?? read;
  const written = page.written.map((area) => turnedArea(area, page.picture, turn));
  return keepWords(found, (word, line) => !written.some((area) => covers(area, word, line)));
}

/** For a page that did not read well as it lies. The likeliest turn comes first. */
async function turnsToTry({ picture, path }: PictureToRead, lines: Line[]): Promise<Turn[]> {
  const letters = lettersIn(wordsOf(lines));
  const down = lines.filter(({ runs }) => runs === "down");
  // Tesseract reads any sideways page from the top down, which goes well if it was turned clockwise.
  if (lettersIn(wordsOf(down)) > letters / 2) return sureLettersIn(down) > letters / 2 ? [270, 90] : [90, 270];
  const detected = await detectTurn(picture, path);
  if (detected !== undefined) return detected === 0 ? [] : [detected];
  return looksLikePaper(picture) ? [180, 90, 270] : [];
}

/** Reads a page whichever way up it lies. An upright page that reads well gets no test of orientation. */
export async function readPicture(page: PictureToRead): Promise<Reading> {
  let best = { turn: 0 as Turn, paragraphs: isBlank(page.picture) ? [] : await readTurned(page, 0) };
  const letters = lettersIn(wordsOf(best.paragraphs.flat()));
  const isSettled = letters <= (page.written.length > 0 ? STRAY_LETTERS : 0) || isUpright(best.paragraphs);
  for (const turn of isSettled ? [] : await turnsToTry(page, best.paragraphs.flat())) {
    const paragraphs = await readTurned(page, turn);
    if (uprightLetters(paragraphs) <= GAIN_TO_TURN * uprightLetters(best.paragraphs)) continue;
    best = { turn, paragraphs };
    if (isUpright(paragraphs)) break;
  }

  const paragraphs = keepWords(best.paragraphs, (_, line) => confidenceOf(line.words) >= CONFIDENCE.noise);
  const { width, height } = page.picture;
  if (!isLegible(paragraphs)) return { paragraphs: [], turn: 0, width, height, isDoubtful: false };
  const isDoubtful = confidenceOf(wordsOf(best.paragraphs.flat())) < CONFIDENCE.doubtful;
  const size = best.turn % 180 === 0 ? { width, height } : { width: height, height: width };
  // A page in another language, or in handwriting, would take twice as long and be no better.
  if (isDoubtful) return { paragraphs, turn: best.turn, ...size, isDoubtful };
  const read = (sheet: PagePicture): Promise<Paragraph[]> => recognise(sheet, page.path, page.languages, "one block");
  const corrected = await withSecondReading(paragraphs, turned(page.picture, best.turn), read);
  return { paragraphs: corrected, turn: best.turn, ...size, isDoubtful };
}
