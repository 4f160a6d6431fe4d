import type { TextFormat } from "./record";

const PLAIN_TEXT = {
  kind: "text",
  signature: { by: "code" },
  office: { container: "other", lockable: false },
} as const;

/** Subtitles are text, so they have the targets of plain text beside their own. */
export const SUBTITLE_FORMATS = {
  srt: {
    ...PLAIN_TEXT,
    label: "SubRip subtitles",
    mime: "application/x-subrip",
    aliases: ["text/srt", "text/x-subrip", "application/x-srt"],
    extensions: ["srt"],
  },
  vtt: { ...PLAIN_TEXT, label: "WebVTT subtitles", mime: "text/vtt", aliases: ["text/webvtt"], extensions: ["vtt"] },
  ass: {
    ...PLAIN_TEXT,
    label: "SubStation Alpha subtitles",
    mime: "text/x-ssa",
    aliases: ["text/x-ass", "application/x-ass", "application/x-ssa"],
    extensions: ["ass", "ssa"],
  },
} as const satisfies Record<string, TextFormat>;

export type SubtitleFormat = keyof typeof SUBTITLE_FORMATS;

export const SUBTITLE_IDS = Object.keys(SUBTITLE_FORMATS) as SubtitleFormat[];

export function isSubtitles(type: string | undefined): type is SubtitleFormat {
  return SUBTITLE_IDS.some((id) => id === type);
}
