import { ConvertdError } from "../../../core/errors";
import type { Launcher } from "../../../system/sandbox";
import { explainFailure } from "../faults";
import { inputArguments, type Probe, type Stream } from "../probe";
import { ONE_PNG, type PreviewTask, runFfmpeg } from "./run";

// ffmpeg's own showwavespic decodes a whole recording and holds all of it in memory, so we measure and draw bars.

const MOST_BARS = 40;
const PIXELS_PER_BAR = 5;
const BAR_SHARE = { width: 0.65, height: 0.8 };
const COLOURS = { paper: "0xf1f5f9", bar: "0x2563eb" };

/** Of a longer recording, only an excerpt for each bar is decoded. */
const WHOLE_SECONDS = 600;
const EXCERPT_SECONDS = 2;
/** How long a stretch each measurement covers, if the recording states no length. */
const USUAL_STRETCH_SECONDS = 0.25;

function measuring(sound: Stream, seconds: number): string {
  const samples = Math.max(1, Math.round(seconds * (Number(sound.sample_rate) || 48_000)));
  const statistics = "astats=metadata=1:reset=1:measure_perchannel=none:measure_overall=RMS_level";
  return `asetnsamples=n=${samples}:p=0,${statistics},ametadata=print:file=-`;
}

function levelArguments(task: PreviewTask, probe: Probe, sound: Stream, bars: number): string[] {
  const seconds = Number(probe.format.duration);
  if (!(seconds > WHOLE_SECONDS)) {
    const filters = measuring(sound, seconds > 0 ? seconds / bars / 4 : USUAL_STRETCH_SECONDS);
    return ["-t", `${WHOLE_SECONDS}`, ...inputArguments(task), "-map", `0:${sound.index}`, "-af", filters];
  }
  const starts = Array.from({ length: bars }, (_, bar) => ((bar + 0.5) * seconds) / bars);
  const excerpt = ["-t", `${EXCERPT_SECONDS}`, "-fflags", "+fastseek", ...inputArguments(task)];
  const joined = `${starts.map((_, bar) => `[${bar}:${sound.index}]`).join("")}concat=n=${bars}:v=0:a=1`;
  return [
    ...starts.flatMap((start) => ["-ss", start.toFixed(3), ...excerpt]),
    ...["-filter_complex", `${joined},${measuring(sound, EXCERPT_SECONDS)}[levels]`, "-map", "[levels]"],
  ];
}

/** The loudness under each bar, as a share of the loudest. */
function barHeights(levels: number[], bars: number): number[] {
  const heights = Array.from({ length: bars }, (_, bar) => {
    const from = Math.floor((bar * levels.length) / bars);
    const to = Math.max(from + 1, Math.floor(((bar + 1) * levels.length) / bars));
    return levels.slice(from, to).reduce((sum, level) => sum + level, 0) / (to - from);
  });
  const loudest = Math.max(...heights);
  return heights.map((height) => (loudest > 0 ? height / loudest : 0));
}

function drawing(heights: number[], { width, height }: PreviewTask["options"]): string {
  // A bar's room stays free on each side.
  const step = Math.max(1, Math.floor(width / (heights.length + 2)));
  const thickness = Math.max(1, Math.round(step * BAR_SHARE.width));
  const margin = Math.floor((width - step * (heights.length - 1) - thickness) / 2);
  const boxes = heights.map((share, bar) => {
    const length = Math.max(2, Math.round(share * height * BAR_SHARE.height));
    return `drawbox=${margin + bar * step}:${(height - length) >> 1}:${thickness}:${length}:${COLOURS.bar}:fill`;
  });
  return [`color=${COLOURS.paper}:size=${width}x${height}`, "format=yuv444p", ...boxes, "format=rgb24"].join(",");
}

/** Draws how loud the sound is from its start to its end, at the size of the thumbnail. */
export async function writeWaveform(launcher: Launcher, task: PreviewTask, probe: Probe): Promise<void> {
  const sounds = probe.streams.filter((stream) => stream.codec_type === "audio");
  const sound = sounds.find((stream) => stream.disposition?.default) ?? sounds[0];
  const noSound = new ConvertdError("nothing_to_convert", `This ${task.source} file holds no sound.`);
  if (!sound) throw noSound;

  const bars = Math.max(1, Math.min(MOST_BARS, Math.floor(task.options.width / PIXELS_PER_BAR) - 2));
  const measured = await runFfmpeg(launcher, task, [...levelArguments(task, probe, sound, bars), "-f", "null", "-"]);
  if (measured.code !== 0) throw explainFailure(task.source, measured.stderr);
  // Silence is printed as -inf, which is no number.
  const levels = [...measured.stdout.matchAll(/RMS_level=(\S+)/g)].map(([, dB]) => 10 ** (Number(dB) / 20) || 0);
  if (levels.length === 0) throw noSound;

  const graph = drawing(barHeights(levels, bars), task.options);
  const drawn = await runFfmpeg(launcher, task, ["-filter_complex", graph, ...ONE_PNG, task.output]);
  if (drawn.code !== 0) throw explainFailure(task.source, drawn.stderr);
}
