import { join } from "node:path";
import type { Task } from "../../../catalog/engine";
import type { Launcher } from "../../../system/sandbox";
import { escaped } from "../escape";
import type { AudioOptions, AudioRequest } from "../plan";
import type { Probe } from "../probe";
import { transcode } from "../transcode";
import { planMeasuring } from "./plan";

const TARGET_LUFS = -16;

/** What the meter reads until it has heard 400 ms of sound. */
const SILENCE_LUFS = -70;

/** The gain in dB that brings the trimmed sound to the target, or nothing if it has no loudness to measure. */
export async function measureGain(
  launcher: Launcher,
  task: Task<AudioOptions>,
  probe: Probe,
  request: AudioRequest,
): Promise<number | undefined> {
  // The readings go to a file. ffmpeg's log would also hold the input's tags, and a tag could imitate a reading.
  const readings = join(task.workDir, "loudness.txt");
  const meter = ["ebur128=metadata=1", `ametadata=mode=print:key=lavfi.r128.I:file=${escaped(readings)}`];
  // The second pass meets the same flaws, and reports them.
  await transcode(launcher, task, probe, planMeasuring(probe, request, meter), "-");
  const file = Bun.file(readings);
  const tail = await file.slice(Math.max(0, file.size - 256)).text();
  const loudness = Number(/lavfi\.r128\.I=(\S+)\s*$/.exec(tail)?.[1]);
  return loudness > SILENCE_LUFS ? TARGET_LUFS - loudness : undefined;
}
