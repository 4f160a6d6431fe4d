import { FORMATS, type FormatId } from "../../catalog/formats";
import { ConvertdError } from "../../core/errors";
import { run } from "../../system/run";
import type { Launcher } from "../../system/sandbox";

/** As ffprobe reports it. Numbers with a fraction come as strings. */
export type Stream = {
  index: number;
  codec_type?: string;
  codec_name?: string;
  codec_tag_string?: string;
  profile?: string;
  bit_rate?: string;
  start_time?: string;
  duration?: string;
  nb_frames?: string;
  time_base?: string;
  disposition?: Record<string, number>;
  tags?: Record<string, string>;
  side_data_list?: { side_data_type?: string; rotation?: number; displaymatrix?: string }[];

  sample_fmt?: string;
  sample_rate?: string;
  channels?: number;
  channel_layout?: string;
  bits_per_sample?: number;
  bits_per_raw_sample?: string;
  /** Ours, for stereo that is stored as two mono streams: the index of the right one. */
  rightIndex?: number;

  width?: number;
  height?: number;
  pix_fmt?: string;
  sample_aspect_ratio?: string;
  field_order?: string;
  color_range?: string;
  color_space?: string;
  color_transfer?: string;
  color_primaries?: string;
  r_frame_rate?: string;
  avg_frame_rate?: string;
};

export type Probe = {
  streams: Stream[];
  chapters?: unknown[];
  format: {
    format_name?: string;
    start_time?: string;
    duration?: string;
    size?: string;
    tags?: Record<string, string>;
  };
  /** What ffprobe complained of, such as a duration that it had to guess. */
  remarks: string;
};

export type MediaInput = { input: string; source: FormatId; signal: AbortSignal };

/** The demuxers that may read a format, with the usual one first. */
export function demuxersOf(source: FormatId): string[] {
  const format = FORMATS[source];
  if (!("ffmpeg" in format) || !format.ffmpeg) throw new Error(`The record of ${source} names no demuxer.`);
  return format.ffmpeg.demuxer.split(",");
}

/**
 * The arguments that open an input, for ffmpeg and ffprobe alike. Input options such as `-ss` go before them.
 * They name the demuxer because ffmpeg, left to guess, would also take a playlist and read whatever that names.
 */
export function inputArguments({ source, input }: MediaInput): string[] {
  const demuxers = demuxersOf(source);
  const choice = demuxers.length > 1 ? "-format_whitelist" : "-f";
  return ["-protocol_whitelist", "file", choice, demuxers.join(","), "-i", input];
}

export function unreadable(source: FormatId, log: string): ConvertdError {
  return new ConvertdError("corrupt_input", `This is not a readable ${source} file.`, { cause: log });
}

export async function probeInput(launcher: Launcher, file: MediaInput): Promise<Probe> {
  const sections = ["-show_format", "-show_streams", "-show_chapters"];
  const command = ["ffprobe", "-v", "warning", "-of", "json", ...sections, ...inputArguments(file)];
  const { code, stdout, stderr } = await run(launcher, { command, read: [file.input], signal: file.signal });
  if (code !== 0) throw unreadable(file.source, stderr);
  const probe: Probe = { streams: [], format: {}, ...JSON.parse(stdout), remarks: stderr };
  return file.source === "mxf" ? { ...probe, streams: pairMonoStreams(probe.streams) } : probe;
}

/** MXF stores each channel as a stream of its own, and a player of the result would play only the left one. */
function pairMonoStreams(streams: Stream[]): Stream[] {
  const paired: Stream[] = [];
  for (const stream of streams) {
    const left = paired.at(-1);
    const isAlike =
      left?.sample_rate === stream.sample_rate && tagOf(left ?? {}, "language") === tagOf(stream, "language");
    if (left?.channels === 1 && stream.channels === 1 && isAlike) {
      paired.splice(-1, 1, { ...left, channels: 2, channel_layout: "stereo", rightIndex: stream.index });
    } else paired.push(stream);
  }
  return paired;
}

/** The input's length, unless it states none or ffprobe only guessed it. */
export function statedSeconds({ format, remarks }: Probe): number | undefined {
  const seconds = Number(format.duration);
  return seconds > 0 && !remarks.includes("Estimating duration") ? seconds : undefined;
}

/** How long after the start of the file a stream starts. */
export function startSeconds({ format }: Probe, stream: Stream): number {
  return Math.max(0, Number(stream.start_time) - Number(format.start_time) || 0);
}

/** Containers differ in whether they spell a tag's name in capitals. */
export function tagOf({ tags = {} }: Pick<Stream, "tags">, name: string): string | undefined {
  return Object.entries(tags).find(([key]) => key.toLowerCase() === name)?.[1];
}

/** ffprobe lists a cover as a video stream. */
export function isCoverArt(stream: Stream): boolean {
  return Boolean(stream.disposition?.attached_pic);
}

export function isVideo(stream: Stream): boolean {
  return stream.codec_type === "video" && !isCoverArt(stream);
}

/** The video stream that a player shows: the default one, or else the largest. */
export function mainVideo({ streams }: Probe): Stream | undefined {
  const area = ({ width = 0, height = 0 }: Stream): number => width * height;
  const readable = streams.filter((stream) => isVideo(stream) && area(stream) > 0);
  return readable.sort((a, b) => (b.disposition?.default ?? 0) - (a.disposition?.default ?? 0) || area(b) - area(a))[0];
}
