export type Direction = "ltr" | "rtl";

/** Runs of letters, with those of Hebrew, Arabic and the other right-to-left scripts captured. */
const WORD = /((?:(?=\p{L})[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{1e800}-\u{1efff}])+)|\p{L}+/gu;

/**
 * The direction in which a text reads, or nothing if it has no letters. Most letters decide.
 * For a paragraph, `around` is the direction of its document, which holds if any of its words reads that way.
 */
export function directionOf(text: string, around?: Direction): Direction | undefined {
  const letters = { ltr: 0, rtl: 0 };
  let first: Direction | undefined;
  for (const [word, fromRight] of text.matchAll(WORD)) {
    const direction = fromRight ? "rtl" : "ltr";
    first ??= direction;
    letters[direction] += word.length;
  }
  if (!first) return around;
  if (around === "rtl") return letters.rtl > 0 ? "rtl" : "ltr";
  if (around === "ltr" && first === "ltr") return "ltr";
  return letters.rtl > letters.ltr || (around && letters.rtl * 2 > letters.ltr) ? "rtl" : "ltr";
}

export function hasRightToLeft(text: string): boolean {
  return /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{1e800}-\u{1efff}]/u.test(text);
}
