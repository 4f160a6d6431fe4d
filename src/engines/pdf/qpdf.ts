import type { Task } from "../../catalog/engine";
import { ConvertdError } from "../../core/errors";
import { type RunResult, run } from "../../system/run";
import type { Kit } from "./kit";

const DONE_WITH_WARNINGS = 3;

/** qpdf's job JSON: its options in camel case, with "" for a flag. */
export type QpdfJob = { inputFile: string } & Record<string, unknown>;

export function damaged(cause?: string): ConvertdError {
  return new ConvertdError("corrupt_input", "The PDF is damaged, and not all of it can be read.", { cause });
}

export const succeeded = ({ code }: RunResult): boolean => code === 0 || code === DONE_WITH_WARNINGS;

/** The job goes through standard input, which keeps passwords out of the arguments and off the disk. */
export function tryQpdf(kit: Kit, task: Task, job: QpdfJob, onLine?: (line: string) => void): Promise<RunResult> {
  return run(kit.launcher, {
    command: ["qpdf", "--job-json-file=/dev/stdin"],
    stdin: { text: JSON.stringify(job) },
    read: [job.inputFile],
    write: [task.workDir],
    signal: task.signal,
    onLine,
  });
}

export async function qpdf(kit: Kit, task: Task, job: QpdfJob): Promise<RunResult> {
  const result = await tryQpdf(kit, task, job);
  if (!succeeded(result)) throw damaged(result.stderr);
  return result;
}
