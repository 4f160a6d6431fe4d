import { rename } from "node:fs/promises";
import { join } from "node:path";
import type { Task } from "../../../catalog/engine";
import type { EngineContext } from "../../../system/engine-context";
import type { Fonts } from "../../../system/fonts";
import { run } from "../../../system/run";
import { type CallMediaWorker, measureShortfalls, warnOfShortfalls } from "../check-result";
import { measureSeconds } from "../facts";
import type { Plan, VideoOptions, VideoRequest } from "../plan";
import { inputArguments, mainVideo, type Probe, statedSeconds } from "../probe";
import { transcode } from "../transcode";
import { glyphWarnings, prepareBurning } from "./burn";
import { type Write, type Written, writeSmall, writeToFit } from "./fit";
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
export async function withFrameColours({ launcher }: EngineContext, task: Task<unknown>, probe: Probe): Promise<Probe> {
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

/** The share of the progress that the first run takes when more may follow. Each further one takes as much of the rest. */
const RUN_SHARE = 0.85;

/** Converts as the request says. `from` and `share` place the work within the progress of the whole task. */
async function writeVideo(
  { launcher }: EngineContext,
  task: Task<VideoOptions>,
  probe: Probe,
  request: VideoRequest,
  { path, from, share }: { path: string; from: number; share: number },
): Promise<Written> {
  const start = (task.options.trim_start ?? 0) - leadIn(probe, request);
  const pass = (passFrom: number, passShare: number): Task<VideoOptions> => ({
    ...task,
    options: { ...task.options, trim_start: start },
    progress: (fraction) => task.progress(from + (passFrom + fraction * passShare) * share),
  });
  const usesPalette = task.target === "gif" && needsPaletteRun(probe, pictureOf(probe, request), request);
  const palette = usesPalette ? join(task.workDir, "palette.png") : undefined;
  // The second run meets the same flaws, and warns of them.
  if (palette) await transcode(launcher, pass(0, 0.5), probe, planPalette(probe, request), palette);
  const plan = planVideo(probe, request, palette);
  return { ...(await transcode(launcher, palette ? pass(0.5, 0.5) : pass(0, 1), probe, plan, path)), plan, path };
}

/** Converts once, or as often as it takes to reach the size that the request asks for. */
async function writeBest(
  context: EngineContext,
  task: Task<VideoOptions>,
  probe: Probe,
  request: VideoRequest,
): Promise<Written> {
  const { max_mb: maxMb, preset } = task.options;
  let runs = 0;
  const write: Write = (changed) => {
    const left = (1 - RUN_SHARE) ** runs++;
    const path = join(task.workDir, `run-${runs}.${task.target}`);
    return writeVideo(context, task, probe, changed, { path, from: 1 - left, share: left * RUN_SHARE });
  };
  if (maxMb !== undefined) {
    // A single frame may have no length at all.
    const sourceSeconds = statedSeconds(probe) ?? (await measureSeconds(context.launcher, task)) ?? 1;
    return writeToFit(probe, request, { maxMb, sourceSeconds }, write);
  }
  if (preset === "small") return writeSmall(probe, request, write);
  return writeVideo(context, task, probe, request, { path: task.output, from: 0, share: 1 });
}

/** The plan that `convertVideo` carries out, if the request takes one run of ffmpeg and no preparation. */
export function firstVideoPlan(task: Task<VideoOptions>, probe: Probe, threads: number): Plan | undefined {
  const { to, max_mb, preset, burn_subtitles } = task.options;
  if (to === "gif" || max_mb !== undefined || preset === "small" || burn_subtitles) return undefined;
  return planVideo(probe, { ...task, target: to, threads });
}

export async function convertVideo(
  context: EngineContext,
  callWorker: CallMediaWorker,
  task: Task<VideoOptions>,
  probed: Probe,
  fonts: Fonts,
): Promise<void> {
  const probe =
    task.source === "gif" ? await withTrueAlpha(context, task, probed) : await withFrameColours(context, task, probed);
  const asked: VideoRequest = { ...task, target: task.options.to, threads: context.threads() };
  const burning = await prepareBurning({ launcher: context.launcher, callWorker, fonts }, task, probe, asked);
  const request = { ...asked, burning };
  const { path, plan, log, warnings } = await writeBest(context, task, probe, request);
  await rename(path, task.output);
  for (const { code, message } of [...warnings, ...glyphWarnings(log)]) task.warn(code, message);
  warnOfShortfalls(task, await measureShortfalls(callWorker, task, probe, plan));
  const others = probe.streams.filter(({ index }) => index !== burning?.stream?.index);
  const kept = plan.tracks ? others.filter((stream) => subtitleCodec(stream, request)) : [];
  if (kept.length > 0 && task.options.trim_start) await warnOfCutSubtitles(context.launcher, task, probe, kept);
}
