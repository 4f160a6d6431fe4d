import type { SubtitleFormat } from "../../../catalog/formats/subtitles";

// ffmpeg neither reads nor writes escapes reliably, so "a < b" or "{laughs}" would be taken for markup on the way.
// Such characters pass through it as noncharacters, which no text holds.

const MARKUP = "&<>{}\\";
const FIRST_STAND_IN = 0xfdd0;
const STAND_INS = /[\ufdd0-\ufdd5]/g;

const ESCAPES: Record<SubtitleFormat, Record<string, string>> = {
  srt: {},
  vtt: { "&": "&amp;", "<": "&lt;", ">": "&gt;" },
  // ASS has no escape for a backslash, so an invisible word joiner parts it from the next letter.
  ass: { "{": "\\{", "}": "\\}", "\\": "\\\u2060" },
};

export function protect(text: string): string {
  return text.replace(/[&<>{}\\]/g, (mark) => String.fromCharCode(FIRST_STAND_IN + MARKUP.indexOf(mark)));
}

export function restore(text: string, target: SubtitleFormat): string {
  return text.replace(STAND_INS, (standIn) => {
    const mark = MARKUP.charAt(standIn.charCodeAt(0) - FIRST_STAND_IN);
    return ESCAPES[target][mark] ?? mark;
  });
}
