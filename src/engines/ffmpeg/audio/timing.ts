import { type FormatId, isOfKind } from "../../../catalog/formats";
import { demuxersOf, type Probe, type Stream, startSeconds, tagOf } from "../probe";

// Audio files and AVI play one sample after another, so whatever the source says with timestamps must become samples.

/** The resampler holds a whole gap in memory. A longer one is closed, and the check of the result reports it. */
const LONGEST_GAP_SECONDS = 300;

/** A later start is heard as bad lip sync. An earlier one is usually just an encoder's delay. */
const LATE_SECONDS = 0.03;

/** Every mp3 decoder gives its samples this much later than the encoder counted them. */
const MP3_DECODER_DELAY = 529;

/** A tag that disagrees with the file's length by more than this was copied from another file. */
const STALE_TAG_SECONDS = 0.15;

/** Bare frames have no timestamps of their own, so ffmpeg counts them. */
export const isBareFrames = (source: FormatId): boolean => ["mp3", "mp2", "aac", "ac3"].includes(source);

/** The smallest jump in the timestamps that is a gap. Most containers round theirs, and recorders let them wander. */
const smallestGap = (source: FormatId): number => (source === "flac" || isBareFrames(source) ? 0.002 : 0.1);

/** Writes the length of each gap to ffmpeg's log, where `gapSeconds` finds it, and closes those too long to fill. */
function watchGaps(source: FormatId): string {
  // Variable 0 is when this frame is due, 1 the gap before it, and 2 the sum of the jumps that were closed.
  // A gap is written one frame late, because ffmpeg also evaluates this for the end of the stream, which is no frame.
  const steps = [
    `if(gt(ld(1),${smallestGap(source)}),print(ld(1),24))`,
    "st(1,if(N,T-ld(0)))",
    "st(0,T+NB_SAMPLES/SR)",
    `if(gt(ld(1),${LONGEST_GAP_SECONDS})+lt(ld(1),-1),st(2,ld(2)+ld(1)))`,
    "PTS-ld(2)/TB",
  ];
  return `asetpts='${steps.join(";")}'`;
}

/** The length of all the gaps that `gapFilters` met. */
export function gapSeconds(log: string): number {
  const gaps = [...log.matchAll(/^(?:\[Eval @ \w+\] )?\[warning\] (\d+\.\d{6})$/gm)];
  return gaps.reduce((sum, [, seconds]) => sum + Number(seconds), 0);
}

/** Reports the gaps in a sound track, and fills them with silence where the source has a clock to go by. */
export function gapFilters(source: FormatId): string[] {
  if (isBareFrames(source)) return [watchGaps(source)];
  const hasClock = isOfKind(source, "video") || ["ogg", "opus", "flac", "m4a"].includes(source);
  return hasClock ? [watchGaps(source), `aresample=async=1:min_hard_comp=${smallestGap(source)}`] : [];
}

/** ffprobe reads only the first seconds. It gives a Matroska or FLV track a length only if it met none of its packets. */
function isStartUnseen(stream: Stream, source: FormatId): boolean {
  return ["mkv", "webm", "flv"].includes(source) && stream.duration !== undefined;
}

/** Whether a video's sound track starts after the video does. */
export function startsLate(probe: Probe, stream: Stream, source: FormatId): boolean {
  return isOfKind(source, "video") && (startSeconds(probe, stream) > LATE_SECONDS || isStartUnseen(stream, source));
}

/**
 * Puts silence before a late track: one silent sample at time 0, and the gap after it filled.
 * The resampler's own `first_pts=0` would fill from time 0 again whenever a broadcast changes its channels, because
 * ffmpeg then builds the filters anew. So the sample is added only if the first frame is where the track starts.
 */
export function lateStartFilters(probe: Probe, stream: Stream, source: FormatId, trimStart = 0): string[] {
  const mayStartInGap = trimStart > 0 && isOfKind(source, "video") && !["ts", "mpeg"].includes(source);
  if (!startsLate(probe, stream, source) && !mayStartInGap) return [];
  const isKnown = !isStartUnseen(stream, source) && !mayStartInGap;
  const latest = Math.min(LONGEST_GAP_SECONDS, isKnown ? startSeconds(probe, stream) + 0.5 : Infinity);
  const lead = `atrim=end_sample=1,aselect='between(t,${LATE_SECONDS},${latest.toFixed(3)})',asetpts=0,volume=0`;
  return [
    `asplit[first][all];[first]${lead}[lead];[lead][all]concat=v=0:a=1`,
    `aresample=async=1:min_hard_comp=${LATE_SECONDS / 2}`,
  ];
}

/** The part of the decoded samples that is the recording, in seconds. The rest is an encoder's padding. */
export type Recording = { skip: number; length: number };

/** iTunes writes its delay, its padding and the true length into a tag, as hexadecimal numbers of samples. */
export function taggedRecording(probe: Probe, stream: Stream, source: FormatId): Recording | undefined {
  const fields = /^\s*\w+ (\w+) (\w+) (\w+)/.exec(tagOf(probe.format, "itunsmpb") ?? "");
  if (!fields || (source !== "mp3" && source !== "m4a")) return undefined;
  const rate = Number(stream.sample_rate);
  const [delay = 0, padding = 0, samples = 0] = fields.slice(1).map((field) => Number.parseInt(field, 16));
  const disagreement = Math.abs((delay + padding + samples) / rate - Number(stream.duration));
  if (!(samples > 0 && disagreement < STALE_TAG_SECONDS && (delay + padding) / rate < 1)) return undefined;
  // ffmpeg skips the delay by itself in an m4a, and in an mp3 with a LAME header, which states the padding too.
  if (source === "m4a") return { skip: 0, length: samples / rate };
  if (Number(stream.start_time) > 0) return undefined;
  return { skip: (delay + Math.min(padding, MP3_DECODER_DELAY)) / rate, length: samples / rate };
}

/** An MP4 track ends inside its last AAC frame, but older versions of ffmpeg decode that frame whole. */
function editedRecording(probe: Probe, stream: Stream, source: FormatId): Recording | undefined {
  if (!demuxersOf(source).includes("mov") || stream.codec_name !== "aac") return undefined;
  const frameSamples = stream.profile?.startsWith("HE-") ? 2048 : 1024;
  const stored = (Number(stream.nb_frames) * frameSamples) / Number(stream.sample_rate);
  const seconds = Number(stream.duration);
  const isPadded = seconds > 0 && stored > seconds && !probe.remarks.includes("Estimating duration");
  return isPadded ? { skip: 0, length: startSeconds(probe, stream) + seconds } : undefined;
}

/** Undefined if ffmpeg gives just the recording anyway, or the file does not say. */
export function recordingOf(probe: Probe, stream: Stream, source: FormatId): Recording | undefined {
  return taggedRecording(probe, stream, source) ?? editedRecording(probe, stream, source);
}

export function paddingFilters(recording: Recording | undefined, trimStart = 0): string[] {
  if (!recording) return [];
  const { skip, length } = recording;
  const end = Math.max(skip + length - trimStart, 0.000001).toFixed(6);
  return skip > 0 ? [`atrim=start=${skip.toFixed(6)}:end=${end}`, "asetpts=PTS-STARTPTS"] : [`atrim=end=${end}`];
}
