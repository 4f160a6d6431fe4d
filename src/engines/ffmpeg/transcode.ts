import { statSync } from "node:fs";
import { ConvertdError } from "../../core/errors";
import type { EngineWarning } from "../../core/warnings";
import { run } from "../../system/run";
import type { Launch, Launcher } from "../../system/sandbox";
import { checkLog, explainFailure } from "./faults";
import type { MediaTask, Plan } from "./plan";
import { inputArguments, isVideo, type Probe, statedSeconds } from "./probe";
import { shapeWarnings } from "./video/shape-changes";

export function pastTheEnd(start: number, length?: number): ConvertdError {
  const end = length === undefined ? "" : `, at ${Math.round(length * 1000) / 1000} s`;
  return new ConvertdError("invalid_range", `trim_start is ${start} s, which is past the end${end}.`);
}

export type Transcoded = { log: string; warnings: EngineWarning[] };

/** The ffmpeg that carries out a plan over the task's trim, and the files that it may see. */
export function launchOf(task: MediaTask, plan: Plan, output = task.output): Launch {
  const start = task.options.trim_start ?? 0;
  const end = task.options.trim_end ?? Number.POSITIVE_INFINITY;
  const command = [
    ...["ffmpeg", "-nostdin", "-y", "-v", "repeat+level+warning", "-progress", "pipe:1", "-stats_period", "0.2"],
    // Placed before the input, -ss and -to both count from the start of the source.
    ...(start > 0 ? ["-ss", start.toFixed(6)] : []),
    ...(Number.isFinite(end) ? ["-to", (end + (plan.skipSeconds ?? 0)).toFixed(6)] : []),
    ...plan.inputOptions,
    ...inputArguments(task),
    ...plan.outputOptions,
    output,
    ...(plan.copyCheck ? [...plan.copyCheck, "-f", "null", "-"] : []),
    ...(plan.clockOutput ?? []),
  ];
  return { command, read: [task.input, ...(plan.fonts?.read ?? [])], write: [task.workDir], env: plan.fonts?.env };
}

/** Runs a plan over the task's trim, with progress. The caller gives the warnings, if it keeps the result. */
export async function transcode(
  launcher: Launcher,
  task: MediaTask,
  probe: Probe,
  plan: Plan,
  output = task.output,
): Promise<Transcoded> {
  const start = task.options.trim_start ?? 0;
  const end = task.options.trim_end ?? Number.POSITIVE_INFINITY;
  const stated = statedSeconds(probe);
  if (stated !== undefined && start >= stated) throw pastTheEnd(start, stated);
  const expected = Math.min(end, Number(probe.format.duration) || Number.POSITIVE_INFINITY) - start;
  const known = Number.isFinite(expected) && expected > 0 ? expected : 0;
  if (!plan.still) task.extendTimeout(known * plan.timeoutPerSecond);

  let reached = 0;
  let hasNoFrames = false;
  function onLine(line: string): void {
    if (line.startsWith("frame=")) hasNoFrames = line === "frame=0";
    const seconds = Number(/^out_time_us=(\d+)/.exec(line)?.[1]) / 1e6;
    if (!(seconds > reached)) return;
    // A recording that states no length gets more time for each second that has been converted.
    if (seconds > known) task.extendTimeout((seconds - Math.max(known, reached)) * plan.timeoutPerSecond);
    reached = seconds;
    if (known > 0) task.progress(Math.min(1, reached / known));
  }

  const { code, stderr: log } = await run(launcher, { ...launchOf(task, plan, output), signal: task.signal, onLine });

  const isEmpty =
    /^(?!\[out#[1-9]).*Output file is empty/m.test(log) ||
    (code === 0 && hasNoFrames && reached === 0 && (plan.tracks?.some(isVideo) ?? true)) ||
    (plan.still && code === 0 && !statSync(output, { throwIfNoEntry: false })?.size);
  if (isEmpty && start > 0) throw pastTheEnd(start);
  if (code !== 0) throw explainFailure(task.source, log);
  const flaws = checkLog(task.source, log, { copiesVideo: Boolean(plan.copyCheck && plan.tracks?.some(isVideo)) });
  if (isEmpty) throw new ConvertdError("nothing_to_convert", `This ${task.source} file holds no frames.`);
  return { log, warnings: [...flaws, ...shapeWarnings(log), ...plan.warnings] };
}
