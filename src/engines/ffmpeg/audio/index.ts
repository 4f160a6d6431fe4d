import type { Task } from "../../../catalog/engine";
import type { EngineContext } from "../../../system/engine-context";
import type { AudioOptions, AudioRequest } from "../plan";
import type { Probe } from "../probe";
import { transcode } from "../transcode";
import { measureGain } from "./loudness";
import { planAudio } from "./plan";

/** Measuring only decodes, so it is the quicker pass. */
const MEASURING_SHARE = 0.3;

export async function convertAudio({ launcher }: EngineContext, task: Task<AudioOptions>, probe: Probe): Promise<void> {
  const request: AudioRequest = { ...task, target: task.options.to };
  if (!task.options.normalize) {
    await transcode(launcher, task, probe, planAudio(probe, request));
    return;
  }
  const withProgressBetween = (from: number, to: number): Task<AudioOptions> => ({
    ...task,
    progress: (fraction) => task.progress(from + fraction * (to - from)),
  });
  // The second pass meets the same flaws, and reports them.
  const gain = await measureGain(
    launcher,
    { ...withProgressBetween(0, MEASURING_SHARE), warn: () => undefined },
    probe,
    request,
  );
  await transcode(launcher, withProgressBetween(MEASURING_SHARE, 1), probe, planAudio(probe, request, gain));
  if (gain === undefined) {
    task.warn("not_normalized", "The loudness is unchanged: the sound is silent, or shorter than 0.4 s.");
  }
}
