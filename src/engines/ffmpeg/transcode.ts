import { statSync } from "node:fs";
import type { Task } from "../../catalog/engine";
import { ConvertdError } from "../../core/errors";
import { run } from "../../system/run";
import type { Launcher } from "../../system/sandbox";
import { inputArguments } from "./input";
import type { Plan } from "./plan";
import type { Probe } from "./probe";
import { cutOff, explainFailure, judgeLog } from "./verdict";

/** More than an encoder's delay and its last frame. */
const SLACK_SECONDS = 0.25;

/** The input's length, unless it states none or ffprobe only guessed it. */
function statedSeconds({ format, remarks }: Probe): number | undefined {
  const seconds = Number(format.duration);
  return seconds > 0 && !remarks.includes("Estimating duration") ? seconds : undefined;
}

function pastTheEnd(start: number, length?: number): ConvertdError {
  const end = length === undefined ? "" : `, at ${Math.round(length * 1000) / 1000} s`;
  return new ConvertdError("invalid_range", `trim_start is ${start} s, which is past the end${end}.`);
}

/** Runs a plan over the task's trim, with progress, and checks that the result is whole. */
export async function transcode(
  launcher: Launcher,
  task: Task,
  probe: Probe,
  plan: Plan,
  output = task.output,
): Promise<{ log: string }> {
  const start = Number(task.options.trim_start ?? 0);
  const end = Number(task.options.trim_end ?? Number.POSITIVE_INFINITY);
  const stated = statedSeconds(probe);
  if (stated !== undefined && start >= stated) throw pastTheEnd(start, stated);
  const expected = Math.min(end, Number(probe.format.duration) || Number.POSITIVE_INFINITY) - start;
  const known = Number.isFinite(expected) && expected > 0 ? expected : 0;
  if (!plan.still) task.extendTimeout(known * plan.patience);

  let [reached, hasNoFrames] = [0, false];
  function onLine(line: string): void {
    if (line.startsWith("frame=")) hasNoFrames = line === "frame=0";
    const seconds = Number(/^out_time_us=(\d+)/.exec(line)?.[1]) / 1e6;
    if (!(seconds > reached)) return;
    // A recording with no duration earns its time as it goes.
    if (seconds > known) task.extendTimeout((seconds - Math.max(known, reached)) * plan.patience);
    reached = seconds;
    if (known > 0) task.progress(Math.min(1, reached / known));
  }

  const command = [
    ...["ffmpeg", "-nostdin", "-y", "-v", "repeat+level+warning", "-progress", "pipe:1", "-stats_period", "0.2"],
    // Before the input, both are on the source's clock.
    ...(start > 0 ? ["-ss", start.toFixed(6)] : []),
    ...(Number.isFinite(end) ? ["-to", end.toFixed(6)] : []),
    ...plan.inputOptions,
    ...inputArguments(task),
    ...plan.outputOptions,
    output,
  ];
  const access = { read: [task.input], write: [task.workDir] };
  const { code, stderr: log } = await run(launcher, { command, ...access, signal: task.signal, onLine });

  const isEmpty =
    log.includes("Output file is empty") ||
    (code === 0 && hasNoFrames && reached === 0) ||
    (plan.still && code === 0 && !statSync(output, { throwIfNoEntry: false })?.size);
  if (isEmpty && start > 0) throw pastTheEnd(start);
  if (code !== 0) throw explainFailure(task.source, log);
  const flaws = judgeLog(task.source, log);
  if (isEmpty) throw new ConvertdError("nothing_to_convert", `This ${task.source} file holds no frames.`);
  // These two state their length in time, and not in bytes.
  if (["mp3", "flac"].includes(task.source) && stated && reached < expected - SLACK_SECONDS) throw cutOff(task.source);
  for (const { code, message } of [...flaws, ...plan.warnings]) task.warn(code, message);
  return { log };
}
