import { serveFunctions, type WorkerJob } from "../../../system/own-workers";
import { markdownPage, type PageSettings } from "./page";
import { readMarkdown } from "./source";
import { fillTemplate } from "./template";

async function renderMarkdown(job: WorkerJob, settings: PageSettings & { encoding?: string }): Promise<void> {
  await Bun.write(job.output, markdownPage(await readMarkdown(job, settings.encoding), settings, job.warn));
}

const FUNCTIONS = { renderMarkdown, fillTemplate };

export type MarkdownFunctions = typeof FUNCTIONS;

export function runWorker(): Promise<void> {
  return serveFunctions(FUNCTIONS);
}
