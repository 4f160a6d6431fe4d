import { serveFunctions, type WorkerJob } from "../../system/own-workers";
import { save } from "./bytes";
import type { PackedEntry } from "./pack-list";
import { zipOfFiles } from "./zip-write";

async function zip(job: WorkerJob, entries: PackedEntry[]): Promise<void> {
  const files = entries.map((entry, position) => ({ ...entry, path: job.inputs[position] ?? "" }));
  await save(job.output, zipOfFiles(files, job.progress), new AbortController().signal);
}

const FUNCTIONS = { zip };

export type ArchiveFunctions = typeof FUNCTIONS;

export function runWorker(): Promise<void> {
  return serveFunctions(FUNCTIONS);
}
