import { run } from "../../../system/run";
import type { Launcher } from "../../../system/sandbox";
import type { MediaTask } from "../plan";
import { inputArguments, type Probe, type Stream } from "../probe";

/** How far before the trim to look. A subtitle is seldom shown for longer. */
const LOOK_BACK_SECONDS = 120;

/** An mp4 fills the time between subtitles with empty ones, which hold only their length. */
const EMPTY_MOV_TEXT_BYTES = 2;

/** ffmpeg keeps only the subtitles that begin inside a trim. This warns of those that are showing as it starts. */
export async function warnOfCutSubtitles(
  launcher: Launcher,
  task: MediaTask,
  probe: Probe,
  kept: Stream[],
): Promise<void> {
  const start = (task.options.trim_start ?? 0) + (Number(probe.format.start_time) || 0);
  const emptyBytes = probe.streams.some(({ codec_name }) => codec_name === "mov_text") ? EMPTY_MOV_TEXT_BYTES : 0;
  let showing = 0;
  function onLine(line: string): void {
    const [index, from = 0, seconds = 0, bytes = 0] = line.split(",").map(Number);
    if (!kept.some((stream) => stream.index === index)) return;
    if (from < start - 0.001 && from + seconds > start + 0.001 && bytes > emptyBytes) showing++;
  }
  const seekTo = start > LOOK_BACK_SECONDS ? (start - LOOK_BACK_SECONDS).toFixed(3) : "";
  const command = [
    ...["ffprobe", "-v", "error", "-of", "csv=p=0", "-select_streams", "s"],
    ...[
      "-read_intervals",
      `${seekTo}%${start.toFixed(3)}`,
      "-show_entries",
      "packet=stream_index,pts_time,duration_time,size",
    ],
    ...inputArguments(task),
  ];
  await run(launcher, { command, read: [task.input], signal: task.signal, onLine });
  if (showing === 0) return;
  const what = showing === 1 ? "A subtitle that begins" : `${showing} subtitles that begin`;
  task.warn("content_missing", `Left out: ${what.toLowerCase()} before trim_start and would still be showing.`);
}
