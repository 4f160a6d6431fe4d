import type { Task } from "../../catalog/engine";
import type { FormatId } from "../../catalog/formats";

/** Left to guess, ffmpeg would also take a playlist, and read whatever that names. */
const DEMUXERS: Partial<Record<FormatId, string>> = {
  gif: "gif",
  mp3: "mp3",
  wav: "wav,w64",
  ogg: "ogg",
  opus: "ogg",
  flac: "flac",
  aac: "aac,loas",
  m4a: "mov",
  aiff: "aiff",
  wma: "asf",
  amr: "amr",
  ac3: "ac3,eac3",
  mp4: "mov",
  mov: "mov",
  "3gp": "mov",
  mkv: "matroska",
  webm: "matroska",
  avi: "avi",
  wmv: "asf",
  flv: "flv",
  mpeg: "mpeg,mpegvideo",
  ts: "mpegts",
};

/** The arguments that open the task's input, for ffmpeg and ffprobe alike. Input options such as `-ss` go before them. */
export function inputArguments({ source, input }: Pick<Task, "source" | "input">): string[] {
  const demuxers = DEMUXERS[source] ?? "none";
  return ["-protocol_whitelist", "file", demuxers.includes(",") ? "-format_whitelist" : "-f", demuxers, "-i", input];
}
