import { ConvertdError } from "../../../core/errors";
import { MB } from "../../../core/units";
import { printableText } from "../../../readers/printable-text";
import type { WorkerJob } from "../../../system/own-workers";

export const MAX_MARKDOWN_MB = 128;

export async function readMarkdown(job: Pick<WorkerJob, "input" | "warn">, encoding?: string): Promise<string> {
  if (Bun.file(job.input).size > MAX_MARKDOWN_MB * MB) {
    throw new ConvertdError("limit_exceeded", `Markdown files may have at most ${MAX_MARKDOWN_MB} MB.`);
  }
  return (await Array.fromAsync(printableText(job, encoding))).join("");
}
