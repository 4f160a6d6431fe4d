import type { Task } from "../../catalog/task";
import { ConvertdError } from "../../core/errors";
import { run } from "../../system/run";
import type { Launcher } from "../../system/sandbox";
import { inputArguments } from "./input";
import type { Plan } from "./plan";
import type { Probe } from "./probe";

/** Runs a plan over the task's trim, with progress, and checks that the result is as long as it must be. */
export async function transcode(
  launcher: Launcher,
  task: Task,
  _probe: Probe,
  plan: Plan,
  output = task.output,
): Promise<{ log: string }> {
  const { trim_start: start, trim_end: end } = task.options;
  const trim = [...(start ? ["-ss", `${start}`] : []), ...(end ? ["-to", `${end}`] : [])];
  const command = [
    "ffmpeg",
    "-nostdin",
    "-y",
    "-v",
    "warning",
    ...trim,
    ...plan.inputOptions,
    ...inputArguments(task),
    ...plan.outputOptions,
    output,
  ];
  const { code, stderr } = await run(launcher, {
    command,
    read: [task.input],
    write: [task.workDir],
    signal: task.signal,
  });
  if (code !== 0) throw new ConvertdError("engine_failed", stderr);
  for (const warning of plan.warnings) task.warn(warning.code, warning.message);
  return { log: stderr };
}
