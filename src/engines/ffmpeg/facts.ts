import type { Facts, Track } from "../../core/facts";
import { run } from "../../system/run";
import type { Launcher } from "../../system/sandbox";
import {
  inputArguments,
  isCoverArt,
  type MediaInput,
  mainVideo,
  probeInput,
  type Stream,
  statedSeconds,
  tagOf,
  unreadable,
} from "./probe";
import { shownSize } from "./video/size";

const UNDETERMINED_LANGUAGE = "und";

/** Undefined for what is not played: cover art, attachments and data such as timecode. */
function describeTrack(stream: Stream): Track | undefined {
  const type = stream.codec_type;
  if (isCoverArt(stream) || (type !== "video" && type !== "audio" && type !== "subtitle")) return undefined;
  const track: Track = { type, codec: stream.codec_name ?? "unknown" };
  const language = tagOf(stream, "language");
  if (language && language !== UNDETERMINED_LANGUAGE) track.language = language;
  if (type === "video" && stream.width && stream.height) Object.assign(track, shownSize(stream, 0));
  if (stream.channels) track.channels = stream.channels;
  const sampleRate = Number(stream.sample_rate);
  if (sampleRate > 0) track.sample_rate = sampleRate;
  return track;
}

/** The time from the first packet to the end of the last, for a file that states no length. Nothing is decoded. */
export async function measureSeconds(launcher: Launcher, file: MediaInput): Promise<number | undefined> {
  let first = Number.POSITIVE_INFINITY;
  let last = Number.NEGATIVE_INFINITY;
  function onLine(line: string): void {
    const field = (pattern: RegExp): number => Number(pattern.exec(line)?.[1]);
    // Raw MPEG video gives some packets only a decoding time.
    const start = [field(/pts_time=([^|]+)/), field(/dts_time=([^|]+)/)].find(Number.isFinite);
    if (start === undefined) return;
    first = Math.min(first, start);
    last = Math.max(last, start + (field(/duration_time=([^|]+)/) || 0));
  }
  const entries = ["-show_entries", "packet=pts_time,dts_time,duration_time"];
  const command = ["ffprobe", "-v", "error", "-of", "compact", ...entries, ...inputArguments(file)];
  const { code, stderr } = await run(launcher, { command, read: [file.input], signal: file.signal, onLine });
  if (code !== 0) throw unreadable(file.source, stderr);
  return last > first ? last - first : undefined;
}

export async function readMediaFacts(launcher: Launcher, file: MediaInput): Promise<Facts> {
  const probe = await probeInput(launcher, file);
  const video = mainVideo(probe);
  const facts: Facts = video ? shownSize(video, 0) : {};
  const seconds = statedSeconds(probe) ?? (await measureSeconds(launcher, file));
  if (seconds !== undefined) facts.duration_seconds = Math.round(seconds * 1000) / 1000;
  facts.tracks = probe.streams.flatMap((stream) => describeTrack(stream) ?? []);
  return facts;
}
