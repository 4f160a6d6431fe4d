import { ConvertdError } from "../../../core/errors";
import type { WorkerJob } from "../../../system/own-workers";
import { refuseAbnormalExit, runProgram } from "../../../system/worker-programs";
import type { PageRun } from "../selection";
import { damaged } from "./qpdf";

const CONTENT_SKIPPED = /in flate stream|Unknown operator|XObject '.*' is (?:unknown|wrong type)|Weird page contents/;
const TEXT_SKIPPED = /No font in show|Missing language pack/;

export const spanArguments = ({ first, last }: PageRun): string[] => ["-f", `${first}`, "-l", `${last}`];

export type Poppler = (command: string[], onLine?: (line: string) => void) => Promise<void>;

/** Runs poppler's programs, and warns once if they skip damaged content or text. */
export function popplerFor(job: Pick<WorkerJob, "warn">): Poppler {
  let warned = false;
  let warnedOfText = false;
  return async (command, onLine) => {
    const exit = await runProgram(command, { onLine });
    const { code, stderr } = exit;
    if (/Bogus memory allocation|Out of memory/.test(stderr)) {
      throw new ConvertdError("limit_exceeded", "A page is too large to draw. Lower dpi.");
    }
    if (stderr.includes("Could not write image")) {
      throw new ConvertdError("storage_unavailable", "The server's disk is full.");
    }
    refuseAbnormalExit(command[0], exit);
    if (code !== 0) throw damaged(stderr);
    if (!warnedOfText && TEXT_SKIPPED.test(stderr)) {
      warnedOfText = true;
      job.warn("content_missing", "Some text was left out, because its font cannot be read.");
    }
    if (warned || !CONTENT_SKIPPED.test(stderr)) return;
    warned = true;
    job.warn("input_repaired", "Damaged parts of a page were skipped. Check the result.");
  };
}
