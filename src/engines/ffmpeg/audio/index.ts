import type { Task } from "../../../catalog/engine";
import type { EngineContext } from "../../../system/engine-context";
import { type CallMediaWorker, measureShortfalls, warnOfShortfalls } from "../check-result";
import { countBadFrames, cutOff } from "../faults";
import type { AudioOptions, AudioRequest, Plan } from "../plan";
import type { Probe } from "../probe";
import { type Transcoded, transcode } from "../transcode";
import { measureGain } from "./loudness";
import { planAudio } from "./plan";
import { gapSeconds, isBareFrames } from "./timing";

/** Measuring only decodes, so it is the quicker pass. */
const MEASURING_SHARE = 0.3;

/** The plan that `convertAudio` begins with, unless it must measure first. */
export function firstAudioPlan(task: Task<AudioOptions>, probe: Probe): Plan | undefined {
  return task.options.normalize ? undefined : planAudio(probe, { ...task, target: task.options.to });
}

export async function convertAudio(
  { launcher }: EngineContext,
  callWorker: CallMediaWorker,
  task: Task<AudioOptions>,
  probe: Probe,
): Promise<void> {
  const { source, options } = task;
  const request: AudioRequest = { ...task, target: options.to };
  const withProgressBetween = (from: number, to: number): Task<AudioOptions> => ({
    ...task,
    progress: (fraction) => task.progress(from + fraction * (to - from)),
  });
  const write = (plan: Plan): Promise<Transcoded> =>
    transcode(launcher, withProgressBetween(options.normalize ? MEASURING_SHARE : 0, 1), probe, plan);

  const gain = options.normalize
    ? await measureGain(launcher, withProgressBetween(0, MEASURING_SHARE), probe, request)
    : undefined;
  let plan = planAudio(probe, request, { gain });
  let written = await write(plan);
  // Gaps show only once the stream has been read, and a copy cannot fill them.
  if (plan.copyCheck && gapSeconds(written.log) > 0 && !isBareFrames(source)) {
    plan = planAudio(probe, request, { mustEncode: true });
    written = await write(plan);
  }

  const shortfalls = await measureShortfalls(callWorker, task, probe, plan);
  // mp3 and flac state their length in time and not in bytes, so a cut shows only as a result that is too short.
  // A flac that ends with a whole frame was more likely cut on purpose, by a tool that kept the old header.
  const isCutOff = source === "mp3" || (source === "flac" && countBadFrames(written.log) > 0);
  if (shortfalls.length > 0 && isCutOff) throw cutOff(source);
  for (const { code, message } of written.warnings) task.warn(code, message);
  warnOfShortfalls(task, shortfalls);
  if (options.normalize && gain === undefined) {
    task.warn("not_normalized", "The loudness is unchanged: the sound is silent, or shorter than 0.4 s.");
  }
}
