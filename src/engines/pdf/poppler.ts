import { ConvertdError } from "../../core/errors";
import { lines } from "../../system/lines";
import type { WorkerJob } from "../../system/own-workers";
import { startProcess } from "../../system/process";
import { damaged } from "./qpdf";
import type { PageRun } from "./selection";

const CONTENT_SKIPPED = /in flate stream|Unknown operator|XObject '.*' is (?:unknown|wrong type)|Weird page contents/;

export const spanArguments = ({ first, last }: PageRun): string[] => ["-f", `${first}`, "-l", `${last}`];

export type Poppler = (command: string[], onLine?: (line: string) => void) => Promise<void>;

/** For steps only, which are in the sandbox already and hand on its limits and fonts. */
export function popplerFor(job: WorkerJob): Poppler {
  let warned = false;
  return async (command, onLine) => {
    const child = startProcess({ command, env: process.env as Record<string, string> });
    try {
      for await (const line of lines(child.stdout)) onLine?.(line);
    } catch (error) {
      child.kill();
      throw error;
    }
    const { code, stderr } = await child.exited;
    if (/Bogus memory allocation|Out of memory/.test(stderr)) {
      throw new ConvertdError("limit_exceeded", "A page is too large to draw. Lower dpi.");
    }
    if (stderr.includes("Could not write image")) {
      throw new ConvertdError("storage_unavailable", "The server's disk is full.");
    }
    if (code > 128) throw new ConvertdError("engine_failed", `${command[0]} was ended by signal ${code - 128}.`);
    if (code !== 0) throw damaged(stderr);
    if (warned || !CONTENT_SKIPPED.test(stderr)) return;
    warned = true;
    job.warn("input_repaired", "Damaged parts of a page were skipped. Check the result.");
  };
}
