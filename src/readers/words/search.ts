/** A PDF holds these as shaped glyphs in the order of drawing, so only their letters can be looked for. */
const SHAPED = /[\u0590-\u109f\u1780-\u18af]/;
/** Text without spaces is compared in short pieces. */
const UNSPACED = "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}";
const WORD = new RegExp(`[${UNSPACED}]{1,4}|\\p{Nd}+|[[\\p{L}\\p{M}\\u00ad]--[${UNSPACED}]]+`, "gv");
const ASCII_WORD = /\d+|[a-zA-Z]+/g;
const NOT_ASCII = /[^\0-\x7f]/;

/** Bounds the time for a result whose words are nearly all broken or absent. */
const MOST_SEARCHED_CHARACTERS = 200_000_000;

export const isAscii = (text: string): boolean => !NOT_ASCII.test(text);

export const wordsOf = (text: string): string[] => text.match(isAscii(text) ? ASCII_WORD : WORD) ?? [];

/** Removes the differences that formatting makes: capitals, accents, ligatures and soft hyphens. */
export function fold(text: string): string {
  if (isAscii(text)) return text.toUpperCase();
  return text
    .normalize("NFKD")
    .toUpperCase()
    .replace(/[\p{M}\p{Cf}\u0640]/gu, "");
}

/** All words that are asked for must be folded. */
export type TextSearch = {
  /** Whether it stands there as a word of its own. */
  hasWord(word: string): boolean;
  /** Whether it is there at least so many times, even if broken over lines or joined to its neighbours. */
  holds(word: string, times?: number): boolean;
};

export function searchIn(text: string, isDrawn: boolean): TextSearch {
  const words = wordsOf(fold(text));
  const counts = new Map<string, number>();
  for (const word of words) counts.set(word, (counts.get(word) ?? 0) + 1);
  const joined = words.join("");
  let spaced: string | undefined;
  let letters: Set<string> | undefined;
  let searched = 0;

  function countJoined(word: string, enough: number): number {
    let count = 0;
    for (let at = joined.indexOf(word); at >= 0 && ++count < enough; ) at = joined.indexOf(word, at + 1);
    return count;
  }

  /** At the end of a page, a footer and a header come between the halves of a word. */
  function isBrokenOverPages(word: string): boolean {
    spaced ??= `\n${fold(text).replace(/[^\p{L}\p{Nd}\n]/gu, "")}\n`;
    for (let at = 1; at < word.length; at++) {
      searched += spaced.length;
      if (searched > MOST_SEARCHED_CHARACTERS) return true;
      if (spaced.includes(`${word.slice(0, at)}\n`) && spaced.includes(`\n${word.slice(at)}`)) return true;
    }
    return false;
  }

  return {
    hasWord: (word) => counts.has(word),
    holds(word, times = 1) {
      if ((counts.get(word) ?? 0) >= times) return true;
      if (isDrawn && SHAPED.test(word)) {
        letters ??= new Set(joined);
        return [...word].every((letter) => letters?.has(letter));
      }
      searched += joined.length;
      if (searched > MOST_SEARCHED_CHARACTERS || countJoined(word, times) >= times) return true;
      return isDrawn && !/^\d/.test(word) && isBrokenOverPages(word);
    },
  };
}
