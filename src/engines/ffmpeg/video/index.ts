import { join } from "node:path";
import type { Task } from "../../../catalog/engine";
import type { EngineContext } from "../../../system/engine-context";
import { run } from "../../../system/run";
import { type CallMediaWorker, measureShortfalls, warnOfShortfalls } from "../check-result";
import type { VideoOptions, VideoRequest } from "../plan";
import { inputArguments, mainVideo, type Probe } from "../probe";
import { transcode } from "../transcode";
import { needsPaletteRun } from "./gif";
import { leadIn, pictureOf, planPalette, planVideo } from "./plan";
import { warnOfCutSubtitles } from "./subtitles";
import { subtitleCodec } from "./tracks";

/** ffprobe says that every GIF has transparency. Its first frame shows whether this one does. */
async function withTrueAlpha({ launcher }: EngineContext, task: Task<VideoOptions>, probe: Probe): Promise<Probe> {
  const filters = "format=rgba,alphaextract,signalstats,metadata=print:key=lavfi.signalstats.YMIN:file=-";
  const output = ["-frames:v", "1", "-vf", filters, "-f", "null", "-"];
  const command = ["ffmpeg", "-nostdin", "-v", "error", ...inputArguments(task), ...output];
  const { stdout } = await run(launcher, { command, read: [task.input], signal: task.signal });
  if (/YMIN=\d\d?$/m.test(stdout)) return probe;
  return { ...probe, streams: probe.streams.map((stream) => ({ ...stream, pix_fmt: "bgr0" })) };
}

/** ProRes states its colours in each frame, and ffprobe 7 reports of a stream only what its container states. */
async function withFrameColours({ launcher }: EngineContext, task: Task<VideoOptions>, probe: Probe): Promise<Probe> {
  const picture = mainVideo(probe);
  if (picture?.codec_name !== "prores" || picture.color_space) return probe;
  const firstFrame = ["-select_streams", `${picture.index}`, "-read_intervals", "%+#1"];
  const entries = ["-show_entries", "frame=color_space,color_primaries,color_transfer"];
  const command = ["ffprobe", "-v", "error", "-of", "json", ...firstFrame, ...entries, ...inputArguments(task)];
  const { code, stdout } = await run(launcher, { command, read: [task.input], signal: task.signal });
  const colours = code === 0 ? JSON.parse(stdout).frames?.[0] : undefined;
  return {
    ...probe,
    streams: probe.streams.map((stream) => (stream === picture ? { ...colours, ...stream } : stream)),
  };
}

export async function convertVideo(
  context: EngineContext,
  callWorker: CallMediaWorker,
  task: Task<VideoOptions>,
  probed: Probe,
): Promise<void> {
  const probe =
    task.source === "gif" ? await withTrueAlpha(context, task, probed) : await withFrameColours(context, task, probed);
  const request: VideoRequest = { ...task, target: task.options.to, threads: context.threads() };
  const start = (task.options.trim_start ?? 0) - leadIn(probe, request);
  // `from` and `share` place one run of ffmpeg within the progress of the whole task.
  const pass = (from: number, share: number): Task<VideoOptions> => ({
    ...task,
    options: { ...task.options, trim_start: start },
    progress: (fraction) => task.progress(from + fraction * share),
  });
  const usesPalette = task.target === "gif" && needsPaletteRun(probe, pictureOf(probe, request), request);
  const palette = usesPalette ? join(task.workDir, "palette.png") : undefined;
  // The second run meets the same flaws, and warns of them.
  if (palette) await transcode(context.launcher, pass(0, 0.5), probe, planPalette(probe, request), palette);
  const plan = planVideo(probe, request, palette);
  const { warnings } = await transcode(context.launcher, palette ? pass(0.5, 0.5) : pass(0, 1), probe, plan);
  for (const { code, message } of warnings) task.warn(code, message);
  warnOfShortfalls(task, await measureShortfalls(callWorker, task, probe, plan));
  const keepsSubtitles = plan.tracks && probe.streams.some((stream) => subtitleCodec(stream, request));
  if (keepsSubtitles && task.options.trim_start) await warnOfCutSubtitles(context.launcher, task, probe);
}
