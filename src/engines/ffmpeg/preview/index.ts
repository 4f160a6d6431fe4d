import type { EngineContext } from "../../../system/engine-context";
import type { CallMediaWorker } from "../check-result";
import { prepareInput } from "../input";
import { inputArguments, isCoverArt, isVideo, type Probe, probeInput, tagOf } from "../probe";
import { withFrameColours } from "../video";
import { sizeForBox, writeFrame } from "./frame";
import { ONE_PNG, type PreviewTask, runFfmpeg, wasWritten } from "./run";
import { writeWaveform } from "./waveform";

/** False if there is no cover, or if it cannot be decoded. */
async function writeCover({ launcher }: EngineContext, task: PreviewTask, probe: Probe): Promise<boolean> {
  const covers = probe.streams.filter((stream) => isCoverArt(stream) && stream.width && stream.height);
  const cover = covers.find((stream) => /front/i.test(tagOf(stream, "comment") ?? "")) ?? covers[0];
  if (!cover) return false;
  const { width, height } = sizeForBox(cover, task.options);
  const picture = ["-map", `0:${cover.index}`, "-vf", `scale=${width}:${height},setsar=1,format=rgba`];
  const { code } = await runFfmpeg(launcher, task, [...inputArguments(task), ...picture, ...ONE_PNG, task.output]);
  return code === 0 && wasWritten(task.output);
}

/** Writes the picture that stands for a recording: a frame, or else its cover, or else its waveform. */
export async function writePreview(
  context: EngineContext,
  callWorker: CallMediaWorker,
  task: PreviewTask,
): Promise<void> {
  const { input, probe } = await prepareInput(context.launcher, callWorker, task);
  const prepared = { ...task, input };
  if (probe.streams.some(isVideo))
    return writeFrame(context, prepared, await withFrameColours(context, prepared, probe));
  // A prepared copy has lost its APE tag, which may hold the cover.
  const tagged = input === task.input ? probe : await probeInput(context.launcher, task);
  if (!(await writeCover(context, task, tagged))) await writeWaveform(context.launcher, prepared, probe);
}
