import type { SubtitleFormat } from "../../catalog/formats/subtitles";
import type { Probe } from "./probe";
import { decodeText } from "./text";

const SRT_TIMES = /^[ \t]*\d+:\d\d?:\d\d?[,.:]\d+[ \t]*-->[ \t]*\d+:\d/m;

/** The format of subtitles that a text is in, if any. */
export function subtitleType({ head, claimed }: Probe): SubtitleFormat | undefined {
  // Without its zeros, UTF-32 reads as ASCII too.
  const text = (decodeText(head, { lenient: true }) ?? "").replaceAll("\0", "").trimStart();
  if (/^WEBVTT(\s|$)/.test(text)) return "vtt";
  if (/^\[Script Info\]/i.test(text)) return "ass";
  if (claimed("ass") && /^\[Events\]/im.test(text)) return "ass";
  // A text that only quotes a cue stays text, unless it is called subtitles.
  const opening = text.split(/[\r\n]+/, 2).join("\n");
  const startsWithCue = /^\d/.test(opening) && SRT_TIMES.test(opening);
  return startsWithCue || (claimed("srt", "vtt", "ass") && SRT_TIMES.test(text)) ? "srt" : undefined;
}
