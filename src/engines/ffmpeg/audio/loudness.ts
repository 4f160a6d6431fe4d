import { join } from "node:path";
import type { Task } from "../../../catalog/engine";
import type { Launcher } from "../../../system/sandbox";
import type { MediaRequest } from "../plan";
import type { Probe } from "../probe";
import { transcode } from "../transcode";
import { planListening } from "./plan";

const TARGET_LUFS = -16;

/** What the meter reads until it has heard 400 ms of sound. */
const SILENCE_LUFS = -70;

/** Once for the filter's options, and once for the graph around them. */
const escaped = (value: string): string => value.replace(/[\\':]/g, "\\$&").replace(/[\\'[\],;]/g, "\\$&");

/** The gain in dB that brings the trimmed sound to the target, or nothing if it has no loudness to measure. */
export async function measureGain(
  launcher: Launcher,
  task: Task,
  probe: Probe,
  request: MediaRequest,
): Promise<number | undefined> {
  // The log has the reading only at a level that also prints the file's tags, which could pass for one.
  const readings = join(task.workDir, "loudness.txt");
  const meter = ["ebur128=metadata=1", `ametadata=mode=print:key=lavfi.r128.I:file=${escaped(readings)}`];
  await transcode(launcher, task, probe, planListening(probe, request, meter), "-");
  const file = Bun.file(readings);
  const tail = await file.slice(Math.max(0, file.size - 256)).text();
  const loudness = Number(/lavfi\.r128\.I=(\S+)\s*$/.exec(tail)?.[1]);
  return loudness > SILENCE_LUFS ? TARGET_LUFS - loudness : undefined;
}
