import type { Task } from "../../catalog/engine";
import { ConvertdError } from "../../core/errors";
import { run } from "../../system/run";
import type { Launcher } from "../../system/sandbox";
import { inputArguments } from "./input";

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

export async function probe(launcher: Launcher, task: Task): Promise<Probe> {
  const command = [
    "ffprobe",
    "-v",
    "warning",
    "-of",
    "json",
    "-show_format",
    "-show_streams",
    "-show_chapters",
    ...inputArguments(task),
  ];
  const { code, stdout, stderr } = await run(launcher, { command, read: [task.input], signal: task.signal });
  if (code !== 0)
    throw new ConvertdError("corrupt_input", `This is not a readable ${task.source} file.`, { cause: stderr });
  return { streams: [], format: {}, ...JSON.parse(stdout), remarks: stderr };
}
