import { ConvertdError } from "../../../core/errors";
import type { Exit } from "../../../system/process";
import { refuseAbnormalExit, runProgram } from "../../../system/worker-programs";

const DONE_WITH_WARNINGS = 3;

/** qpdf's job JSON: its options in camel case, with "" for a flag. */
export type QpdfJob = { inputFile: string } & Record<string, unknown>;

export function damaged(cause?: string): ConvertdError {
  return new ConvertdError("corrupt_input", "The PDF is damaged, and not all of it can be read.", { cause });
}

export const succeeded = ({ code }: Exit): boolean => code === 0 || code === DONE_WITH_WARNINGS;

/** The job goes through standard input, which keeps passwords out of the arguments and off the disk. */
export async function tryQpdf(job: QpdfJob, onLine?: (line: string) => void): Promise<Exit> {
  const exit = await runProgram(["qpdf", "--job-json-file=/dev/stdin"], { stdin: JSON.stringify(job), onLine });
  refuseAbnormalExit("qpdf", exit);
  return exit;
}

export async function qpdf(job: QpdfJob, onLine?: (line: string) => void): Promise<Exit> {
  const exit = await tryQpdf(job, onLine);
  if (!succeeded(exit)) throw damaged(exit.stderr);
  return exit;
}
