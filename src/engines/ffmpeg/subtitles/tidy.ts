import { decodeHTMLStrict } from "entities";
import type { SubtitleFormat } from "../../../catalog/formats/subtitles";
import { protect } from "./literals";

// Real files hold much that ffmpeg stops at, skips without a word, or shows as text. This rewrites them without it.

/** `cues` counts those that show text, readable or not. `dropped` names the kinds of styling that were left out. */
export type Tidied = { text: string; cues: number; dropped: Set<string> };

const TIME = String.raw`(?:\d{1,4}:)?\d\d?:\d\d?(?:[,.:]\d{1,3})?`;
const TIMES = new RegExp(String.raw`^(${TIME})\s*-{1,2}>\s*(${TIME})(.*)$`);

/** Even a line of times that cannot be read starts a cue, so that its text is not added to the cue before. */
const startsCue = (line: string): boolean => TIMES.test(line) || /^-?\d+:\S{1,20} ?-->/.test(line);

const SRT_MARKUP = /(<\/?(?:[ibus]|br ?\/?|(?:font|span)\b[^<>]{0,200})>|\{\\[^{}]{0,200}\})/i;
const VTT_MARKUP = /(<\/?[a-z\d][^<>\n]{0,200}>)/i;

/** Rewrites the markup in a text, and the text between it. `markup` has one group, around all that it matches. */
function rewrite(
  text: string,
  markup: RegExp,
  ofMarkup: (tag: string) => string,
  ofText: (text: string) => string,
): string {
  return text
    .split(markup)
    .map((part, position) => (position % 2 === 1 ? ofMarkup(part) : ofText(part)))
    .join("");
}

/** Both formats' times, in the spelling of `source`. */
function tidyTime(time: string, source: SubtitleFormat): string {
  const [, clock = "", fraction = ""] = /^((?:\d+:){1,2}\d+)\D?(\d*)$/.exec(time) ?? [];
  const fields = ["0", ...clock.split(":")].slice(-3).map((field) => field.padStart(2, "0"));
  return `${fields.join(":")}${source === "srt" ? "," : "."}${fraction.padEnd(3, "0")}`;
}

function srtTag(tag: string, target: SubtitleFormat, dropped: Set<string>): string {
  if (/^<\/?[ibu]>/i.test(tag)) return tag.toLowerCase();
  if (/^<\/?br/i.test(tag)) return "\n";
  const emphasis = /^\{\\([ibu])([01])\}$/.exec(tag);
  if (emphasis) return `<${emphasis[2] === "0" ? "/" : ""}${emphasis[1]}>`;
  if (target === "ass" && /^(<\/?s>|<\/font|\{\\an\d\})/i.test(tag)) return tag.toLowerCase();
  const colour = target === "ass" && /^<font.*?\b(color=["']?#?\w+["']?)/i.exec(tag)?.[1];
  if (!colour || /face=|size=/i.test(tag)) dropped.add(tag.startsWith("{") ? "positions" : "fonts and colours");
  return target === "ass" && /^<font/i.test(tag) ? `<font ${colour || 'color="#ffffff"'}>` : "";
}

function vttTag(tag: string, dropped: Set<string>): string {
  const [, slash = "", name = "", rest = ""] = /^<(\/?)([a-z]*)(.*)>$/.exec(tag.toLowerCase()) ?? [];
  if (rest.startsWith(".")) dropped.add("fonts and colours");
  if (["i", "b", "u"].includes(name)) return `<${slash}${name}>`;
  if (name === "br") return "\n";
  // A reading that stood above its word follows it.
  if (name === "rt") return slash ? ")" : "(";
  if (name === "v") dropped.add("speakers' names");
  if (name === "") dropped.add("the timing of single words");
  return "";
}

/** The lines of each cue, starting with its times. */
function splitCues(text: string, source: SubtitleFormat): string[][] {
  const cues: string[][] = [];
  let open: string[] | undefined;
  for (const untrimmed of text.split("\n")) {
    const line = untrimmed.trim();
    if (startsCue(line)) {
      // The line before the times is the cue's number.
      if (open && open.length > 1 && /^\d+$/.test(open.at(-1) ?? "")) open.pop();
      open = [line];
      cues.push(open);
    } else if (untrimmed === "" && source === "vtt") open = undefined;
    else open?.push(line);
  }
  return cues;
}

function tidyCues(text: string, source: SubtitleFormat, target: SubtitleFormat): Tidied {
  const dropped = new Set<string>();
  if (source === "vtt" && /^STYLE\s/m.test(text)) dropped.add("fonts and colours");
  const markup = source === "srt" ? SRT_MARKUP : VTT_MARKUP;
  const ofTag = (tag: string): string => (source === "srt" ? srtTag(tag, target, dropped) : vttTag(tag, dropped));
  // A cue that is there twice is shown once.
  const cues = new Set<string>();
  let unreadable = 0;
  for (const [times = "", ...lines] of splitCues(text, source)) {
    const body = rewrite(lines.join("\n"), markup, ofTag, (words) => protect(decodeHTMLStrict(words)));
    if (body.replace(/<[^<>]*>|\{[^{}]*\}/g, "").trim() === "") continue;
    const [, start, end, settings = ""] = TIMES.exec(times) ?? [];
    if (settings.trim()) dropped.add("positions");
    const shown = body.split("\n").filter((line) => line.trim() !== "");
    if (start && end) cues.add([`${tidyTime(start, source)} --> ${tidyTime(end, source)}`, ...shown].join("\n"));
    else unreadable++;
  }
  const blocks = source === "srt" ? [...cues].map((cue, position) => `${position + 1}\n${cue}`) : ["WEBVTT", ...cues];
  return { text: `${blocks.join("\n\n")}\n`, cues: cues.size + unreadable, dropped };
}

/** Keeps the words and their emphasis. Drawings, comments and all other overrides go. */
function tidyDialogue(text: string): string {
  let isDrawing = false;
  function ofOverrides(block: string): string {
    const drawing = [...block.matchAll(/\\p(\d+)/g)].at(-1);
    if (drawing) isDrawing = drawing[1] !== "0";
    const kept = [...block.matchAll(/\\(?:([ibu])(\d*)(?=[\\}\s])|r)/g)];
    // Bold may be given as a weight, of which 400 is the ordinary one.
    const isOn = (value = ""): boolean => Number(value) === 1 || Number(value) > 500;
    return kept.map(([, name, value]) => (name ? `{\\${name}${isOn(value) ? 1 : 0}}` : "{\\r}")).join("");
  }
  function ofWords(words: string): string {
    if (isDrawing) return "";
    const plain = words
      .replaceAll("\\h", "\u00a0")
      .replaceAll("\\n", " ")
      .replace(/\\([{}])/g, "$1");
    return plain
      .split("\\N")
      .map((line) => protect(line.replaceAll("\\\u2060", "\\")))
      .join("\\N");
  }
  // An empty line would end the cue in the other formats.
  const lines = rewrite(text, /((?<!\\)\{[^{}]*\})/, ofOverrides, ofWords).split("\\N");
  const hasWords = (line: string): boolean => line.replace(/\{[^{}]*\}/g, "").trim() !== "";
  const last = lines.findLastIndex(hasWords);
  const kept = lines.slice(0, last + 1);
  return kept.map((line, position) => (hasWords(line) && position < last ? `${line}\\N` : line.trim())).join("");
}

/** A line of dialogue: what comes before its times, the two times, the six fields after them, and its text. */
export const DIALOGUE = /^(Dialogue:[^,]*),([^,]*),([^,]*),((?:[^,]*,){6})(.*)$/s;

function tidyScript(text: string): Tidied {
  const lines: string[] = [];
  // Signs are often drawn in several layers, each with the same words.
  const cues = new Set<string>();
  for (const line of text.split("\n")) {
    if (!line.startsWith("Dialogue:")) {
      if (!line.startsWith("Comment:")) lines.push(line);
      continue;
    }
    const [, layer, start, end, fields, given] = DIALOGUE.exec(line) ?? [];
    const words = tidyDialogue(given ?? line);
    const cue = `${start},${end},${words}`;
    if (words === "" || cues.has(cue)) continue;
    cues.add(cue);
    if (given) lines.push(`${layer},${start},${end},${fields}${words}`);
  }
  return {
    text: `${lines.join("\n")}\n`,
    cues: cues.size,
    dropped: new Set(["fonts, colours, positions and drawings"]),
  };
}

export function tidy(text: string, source: SubtitleFormat, target: SubtitleFormat): Tidied {
  return source === "ass" ? tidyScript(text) : tidyCues(text, source, target);
}
