import { ConvertdError } from "../../../core/errors";
import { MB } from "../../../core/units";
import { printableText } from "../../../readers/printable-text";
import { serveFunctions, type WorkerJob } from "../../../system/own-workers";
import { markdownPage, type PageSettings } from "./page";

const MAX_MARKDOWN_MB = 128;

async function renderMarkdown(job: WorkerJob, settings: PageSettings & { encoding?: string }): Promise<void> {
  if (Bun.file(job.input).size > MAX_MARKDOWN_MB * MB) {
    throw new ConvertdError("limit_exceeded", `Markdown files may have at most ${MAX_MARKDOWN_MB} MB.`);
  }
  const chunks = await Array.fromAsync(printableText(job, settings.encoding));
  await Bun.write(job.output, markdownPage(chunks.join(""), settings, job.warn));
}

const FUNCTIONS = { renderMarkdown };

export type MarkdownFunctions = typeof FUNCTIONS;

export function runWorker(): Promise<void> {
  return serveFunctions(FUNCTIONS);
}
