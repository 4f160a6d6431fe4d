import type { WarningCode } from "../../core/warnings";
import { isInMargin, type Passage, type PlaceKind, type Reading } from "./reading";
import { fold, isAscii, searchIn, type TextSearch, wordsOf } from "./search";

/** How much of an input's start is sure to be in the start of its result. */
const OPENING = { passages: 50, characters: 20_000 };
/** A cell's text is cut off where it meets the next cell, so only this much of one end need be printed. */
const CELL_END_LETTERS = 4;
const SHORTEST_TELLING_WORD = 4;
const MOST_QUOTED = { places: 3, words: 6, letters: 40 };

export type Comparison = {
  input: Reading;
  target: string;
  /** Kinds of place that the target does not have, or whose loss has been warned of. */
  excused: PlaceKind[];
  /** Whether it has been warned that some characters cannot be drawn. */
  lacksFont: boolean;
  /** Text of the input that was meant to go. */
  replacedText?: string;
};

/** Words by the place in which they stand. */
type Findings = Map<string, Set<string>>;

function note(findings: Findings, where: string, word: string): void {
  findings.set(where, (findings.get(where) ?? new Set<string>()).add(word));
}

function quote(findings: Findings): string {
  const places = [...findings].slice(0, MOST_QUOTED.places).map(([where, words]) => {
    const quoted = [...words].slice(0, MOST_QUOTED.words).map((word) => `"${word.slice(0, MOST_QUOTED.letters)}"`);
    const more = words.size > quoted.length ? ` and ${words.size - quoted.length} more` : "";
    return `${quoted.join(", ")}${more} in ${where}`;
  });
  return places.join("; ") + (findings.size > places.length ? "; and more elsewhere" : "");
}

const textOf = (passages: Passage[]): string => passages.map(({ text }) => text).join("\n");

function expectedPassages({ input, target, excused }: Comparison, result: Reading): Passage[] {
  const showsAll = target !== "pdf" && target !== "html";
  const expected = input.passages.filter(
    ({ visibility, kind, unprinted }) => visibility === "shown" && !excused.includes(kind) && (showsAll || !unprinted),
  );
  if (!result.isPartial) return expected;
  // A wide sheet prints all the pages of its first columns before any other.
  const count = target === "pdf" && input.sheets ? 1 : OPENING.passages;
  const opening = expected.slice(0, count).filter(({ where }) => where === expected[0]?.where);
  return opening.map((passage) => ({ ...passage, text: passage.text.slice(0, OPENING.characters / opening.length) }));
}

function showsEitherEnd(search: TextSearch, cell: string): boolean {
  const letters = wordsOf(fold(cell)).join("");
  return search.holds(letters.slice(0, CELL_END_LETTERS)) || search.holds(letters.slice(-CELL_END_LETTERS));
}

function findMissing(comparison: Comparison, result: Reading): Findings {
  const isDrawn = comparison.target === "pdf";
  const search = searchIn(textOf(result.passages), isDrawn);
  const missing: Findings = new Map();
  const seen = new Map<string, number>();
  for (const word of wordsOf(comparison.replacedText ?? "").map(fold)) seen.set(word, (seen.get(word) ?? 0) - 1);
  const expected = expectedPassages(comparison, result).map((passage) => ({ passage, words: wordsOf(passage.text) }));
  for (const { passage, words } of expected) {
    const { kind, where, text } = passage;
    const mayBeCut = isDrawn && kind === "cell";
    for (const word of words) {
      if (comparison.lacksFont && !isAscii(word)) continue;
      // In capitals this letter becomes two, and the PDF then does not say rightly which letters it draws.
      if (isDrawn && word.includes("ß")) continue;
      const folded = fold(word);
      // Sections may share a header, and an ods writes equal cells once, so those are not counted.
      const isCounted = !isInMargin(passage) && kind !== "cell";
      const times = isCounted ? (seen.get(folded) ?? 0) + 1 : 1;
      if (isCounted) seen.set(folded, times);
      if (times < 1) continue;
      // A single letter is inside some word of any text, so it tells something only as a variable.
      const isVariable = kind === "equation" && /^[a-z]$/i.test(word);
      if (isVariable ? search.hasWord(folded) : folded.length < 2 || search.holds(folded, times)) continue;
      if (mayBeCut && showsEitherEnd(search, text)) break;
      note(missing, where, word);
    }
  }
  return missing;
}

/** A hidden passage has come out if the result shows all those of its words that the input shows nowhere. */
function findRevealed({ input }: Comparison, result: Reading): Findings {
  const revealed: Findings = new Map();
  const hidden = input.passages.filter(({ visibility }) => visibility === "hidden");
  if (hidden.length === 0 || input.isPartial) return revealed;
  const inInput = searchIn(textOf(input.passages.filter(({ visibility }) => visibility !== "hidden")), false);
  const inResult = searchIn(textOf(result.passages.filter(({ visibility }) => visibility === "shown")), false);
  for (const { text, where } of hidden) {
    const telling = wordsOf(text).filter((word) => word.length >= SHORTEST_TELLING_WORD && !inInput.holds(fold(word)));
    if (telling.every((word) => inResult.holds(fold(word)))) for (const word of telling) note(revealed, where, word);
  }
  return revealed;
}

function countShortfalls({ input, target }: Comparison, result: Reading): string[] {
  if (target !== "pdf" && result.isPartial) return [];
  const counts = [
    { name: "slides", had: input.slides, has: result.slides },
    { name: "slides", had: input.pages, has: target === "pdf" ? result.pages : undefined },
    { name: "sheets", had: input.sheets, has: result.sheets },
  ];
  return counts
    .filter(({ had = 0, has = had }) => has < had)
    .map(({ name, had, has }) => `The result has ${has} of the ${had} ${name}.`);
}

/** Warns of what the result lacks, and of hidden text that it shows. */
export function warnOfDifferences(
  comparison: Comparison,
  result: Reading,
  warn: (code: WarningCode, message: string) => void,
): void {
  const shortfalls = countShortfalls(comparison, result);
  const missing = findMissing(comparison, result);
  if (missing.size > 0) shortfalls.push(`Words of the input are missing from the result: ${quote(missing)}.`);
  if (shortfalls.length > 0) warn("content_missing", shortfalls.join(" "));
  // The words are not quoted, since a warning may be seen by those from whom they were hidden.
  const places = [...findRevealed(comparison, result).keys()].slice(0, MOST_QUOTED.places);
  if (places.length > 0) warn("hidden_text_shown", `The result shows text that was hidden in ${places.join(", ")}.`);
}
