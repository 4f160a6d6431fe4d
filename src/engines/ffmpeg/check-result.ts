import type { FormatId } from "../../catalog/formats";
import type { CallInSandbox } from "../../system/own-workers";
import type { MediaTask, Plan } from "./plan";
import { demuxersOf, isVideo, type Probe, type Stream, startSeconds, statedSeconds, tagOf } from "./probe";
import { ratio } from "./video/size";
import type { MediaFunctions } from "./worker";
import type { WrittenTrack } from "./written-tracks";

/** How much shorter than its input a whole track may be. This covers an encoder's delay and its last frame. */
const SLACK_SECONDS = 0.25;

/** These state a true length for each track. Others give every track the file's, or an estimate. */
const TRACK_LENGTH_DEMUXERS = ["mov", "ogg", "wav", "aiff", "mp3", "ape", "wv"];

export type CallMediaWorker = CallInSandbox<MediaFunctions>;

/** When a track of the source ends, if the source says so. */
function statedEnd(probe: Probe, stream: Stream, source: FormatId): number {
  const [demuxer = ""] = demuxersOf(source);
  const fileEnd = statedSeconds(probe) ?? Number.NaN;
  // A FLAC file that was cut out of another keeps that one's header, and its own place on that one's clock.
  if (demuxer === "flac") return fileEnd - (Number(stream.start_time) || 0);
  if (TRACK_LENGTH_DEMUXERS.includes(demuxer)) {
    return Math.min(fileEnd, startSeconds(probe, stream) + Number(stream.duration));
  }
  if (demuxer === "avi" && isVideo(stream)) return Math.min(fileEnd, Number(stream.duration));
  if (demuxer !== "matroska") return Number.NaN;
  const [hours = 0, minutes = 0, seconds = Number.NaN] = (tagOf(stream, "duration") ?? "").split(":").map(Number);
  return Math.min(fileEnd, hours * 3600 + minutes * 60 + seconds) - clockStart(probe, source);
}

/** Matroska and FLV count their length from time 0, even if their first frame is later. */
function clockStart({ format }: Probe, source: FormatId): number {
  return ["mkv", "webm", "flv"].includes(source) ? Math.max(0, Number(format.start_time) || 0) : 0;
}

/** A picture's last frames may be far apart, and the result need not say how long the very last one is shown. */
function slackOf(stream: Stream, { options }: MediaTask): number {
  if (!isVideo(stream)) return SLACK_SECONDS;
  const asked = "fps" in options ? options.fps : undefined;
  return SLACK_SECONDS + 2 / Math.min(ratio(stream.avg_frame_rate) ?? 1, asked ?? Infinity);
}

/** Says what the written tracks lack of the planned ones, in a sentence for each shortfall. */
export function findShortfalls(task: MediaTask, probe: Probe, planned: Stream[], written: WrittenTrack[]): string[] {
  const { trim_start = 0, trim_end = Infinity } = task.options;
  const shortfalls: string[] = [];
  function compare(what: string, seconds: number, sourceEnd: number, slack: number): void {
    const expected = Math.min(sourceEnd, trim_end) - trim_start;
    if (!(seconds < expected - slack)) return;
    shortfalls.push(`${what} lasts ${seconds.toFixed(2)} s, where the input states ${expected.toFixed(2)} s.`);
  }

  for (const type of ["video", "audio"]) {
    const streams = planned.filter(({ codec_type }) => codec_type === type);
    const tracks = written.filter((track) => track.type === type);
    // An mp4 leaves out a track that got no packets, as one does that lies outside the trim.
    if (tracks.length < streams.length) {
      const isDue = (stream: Stream): boolean =>
        startSeconds(probe, stream) < trim_end && !(statedEnd(probe, stream, task.source) < trim_start + SLACK_SECONDS);
      const due = streams.filter(isDue).length;
      if (tracks.length < due) shortfalls.push(`The result has ${tracks.length} of ${due} ${type} tracks.`);
      continue;
    }
    for (const [position, stream] of streams.entries()) {
      if (startSeconds(probe, stream) >= trim_end) continue;
      const what = type === "video" ? "The picture" : streams.length > 1 ? `Sound track ${position + 1}` : "The sound";
      compare(what, tracks[position]?.seconds ?? 0, statedEnd(probe, stream, task.source), slackOf(stream, task));
    }
  }

  // The file's own length is that of its longest track, so it tells only if every track was taken.
  // That of an MPEG stream is wrong if its clock jumps.
  const isWhole = planned.length === probe.streams.length && !["ts", "mpeg", "flac"].includes(task.source);
  if (shortfalls.length === 0 && isWhole) {
    const longest = Math.max(0, ...written.map(({ seconds }) => seconds));
    const slack = Math.max(...planned.map((stream) => slackOf(stream, task)));
    compare("The result", longest, (statedSeconds(probe) ?? Number.NaN) - clockStart(probe, task.source), slack);
  }
  return shortfalls;
}

/** Measures the result in the sandbox, and compares it with the tracks that the plan took from the source. */
export async function measureShortfalls(
  callWorker: CallMediaWorker,
  task: MediaTask,
  probe: Probe,
  { tracks }: Plan,
): Promise<string[]> {
  if (!tracks) return [];
  const written = await callWorker("readTracks", task, { input: task.output }, { format: task.target });
  return findShortfalls(task, probe, tracks, written);
}

/** A result may be short because damaged frames were passed over, but the user should still learn by how much. */
export function warnOfShortfalls(task: MediaTask, shortfalls: string[]): void {
  if (shortfalls.length > 0) task.warn("content_missing", shortfalls.join(" "));
}
