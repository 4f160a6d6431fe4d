import bidiFactory from "bidi-js";

/** A part of a line that has one direction and one script. An odd level reads from right to left. */
export type Run = { start: number; end: number; level: number; script: string | undefined };

/** The scripts that have rules of shaping, or a Noto font, of their own. The names are those of Unicode. */
const SCRIPT_NAMES = `Latin Cyrillic Greek Arabic Hebrew Syriac Thaana Nko Adlam Devanagari Bengali Gurmukhi Gujarati Oriya
  Tamil Telugu Kannada Malayalam Sinhala Thai Lao Tibetan Myanmar Khmer Mongolian Javanese Balinese Armenian Georgian
  Ethiopic Hangul Han Hiragana Katakana`;

const SCRIPTS = SCRIPT_NAMES.split(/\s+/).map((name) => ({ name, letters: new RegExp(`\\p{Script=${name}}`, "u") }));
const OF_ANY_SCRIPT = /^[\p{Script=Common}\p{Script=Inherited}]/u;

let bidi: ReturnType<typeof bidiFactory> | undefined;
let segmenter: Intl.Segmenter | undefined;

/** Each letter with its marks. */
export function graphemesOf(text: string): Intl.SegmentData[] {
  segmenter ??= new Intl.Segmenter();
  return [...segmenter.segment(text)];
}

function scriptOf(grapheme: string): string | undefined {
  if (OF_ANY_SCRIPT.test(grapheme)) return undefined;
  return SCRIPTS.find(({ letters }) => letters.test(grapheme))?.name ?? "Other";
}

/** In the order of reading. Digits, spaces and punctuation join the run before them. */
export function runsOf(line: string): Run[] {
  bidi ??= bidiFactory();
  const { levels } = bidi.getEmbeddingLevels(line);
  const runs: Run[] = [];
  for (const { segment, index } of graphemesOf(line)) {
    const next = { start: index, end: index + segment.length, level: levels[index] ?? 0, script: scriptOf(segment) };
    const last = runs.at(-1);
    if (last?.level === next.level && (!last.script || !next.script || last.script === next.script)) {
      last.end = next.end;
      last.script ??= next.script;
    } else runs.push(next);
  }
  return runs;
}

/** From left to right, by Unicode's rule: from the deepest level up, each stretch at that level or deeper is reversed. */
export function inVisualOrder<Part extends Run>(runs: readonly Part[], level = 0): Part[] {
  const stretches: Part[][] = [];
  for (const run of runs) {
    const last = stretches.at(-1);
    if (last && run.level > level && (last[0]?.level ?? 0) > level) last.push(run);
    else stretches.push([run]);
  }
  if (level % 2 === 1) stretches.reverse();
  return stretches.flatMap((parts) => (parts[0]?.level === level ? parts : inVisualOrder(parts, level + 1)));
}

/** The Noto family that is made for a script. Han characters are drawn differently in Japan, Korea and China. */
export function familyFor(script: string | undefined, line: string): string {
  if (!["Han", "Hiragana", "Katakana", "Hangul"].includes(script ?? "")) return `Noto Sans ${script}`;
  if (/[\p{Script=Hiragana}\p{Script=Katakana}]/u.test(line)) return "Noto Sans CJK JP";
  return /\p{Script=Hangul}/u.test(line) ? "Noto Sans CJK KR" : "Noto Sans CJK SC";
}
