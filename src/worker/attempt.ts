import { join } from "node:path";
import { type FormatId, formatOfMime } from "../catalog/formats";
import { resolveOptions } from "../catalog/options";
import { ROUTES } from "../catalog/routes";
import { ConvertdError } from "../core/errors";
import { conversionOf, type Job, type OptionValues } from "../core/records";
import { MB } from "../core/units";
import type { Lane, WorkerContext } from "./context";
import { convert } from "./convert";
import type { JobFolders } from "./job-folders";
import { storeOutput } from "./output";
import { throttleProgress } from "./progress";
import { ensureScanned, scanFile } from "./scanning";

function readOrder({ vault }: WorkerContext, job: Job): { source: FormatId; target: FormatId; options: OptionValues } {
  const asked = conversionOf(job);
  const source = formatOfMime(asked.sourceMime);
  const route = ROUTES.find(({ sources, target }) => source && sources.includes(source) && target === asked.target);
  const preset = route?.presets.find(({ id }) => id === asked.preset);
  if (!source || !route || !preset) {
    throw new ConvertdError("unsupported_input", `This server cannot convert ${asked.sourceMime} to ${asked.target}.`);
  }
  const secrets = job.secrets === null ? {} : vault.open(job.secrets, job.id);
  return { source, target: route.target, options: resolveOptions(route, preset, { ...asked.options, ...secrets }) };
}

/** What the workers lend one attempt. */
export type Means = {
  controller: AbortController;
  folders: JobFolders;
  /** Called when the engine is done, and only storing is left. */
  freeSlot(): void;
};

/** Fetches, scans, converts and stores. False if the conversion was cancelled or claimed again meanwhile. */
export async function attempt(context: WorkerContext, lane: Lane, job: Job, means: Means): Promise<boolean> {
  const { controller, folders } = means;
  const { signal } = controller;
  const { store, storage, scratch, log } = context;
  const { source, target, options } = readOrder(context, job);
  const file = await store.files.get(conversionOf(job).inputFileId);
  if (!file) return false;

  const folder = folders.take();
  const progress = throttleProgress((percent) => {
    store.attempts.report(job, "processing", percent).then(
      (isCurrent) => isCurrent || controller.abort(),
      // The next report, or the job's end, makes up for one that fails.
      () => undefined,
    );
  });
  try {
    const input = join(folder.path, `input.${source}`);
    await storage.fetch(file.storageKey, input, signal);
    await ensureScanned(context, job, file, input, signal);
    const { inputName, preset } = conversionOf(job);
    const { preserveMetadata } = job;
    const scan = async (path: string): Promise<void> => void (await scanFile(context, path, signal));
    const work = {
      workDir: folder.workDir,
      input,
      inputName,
      source,
      target,
      preset,
      options,
      preserveMetadata,
      signal,
      scan,
    };
    const converted = await convert(lane, { ...work, progress: progress.update }, scratch.root);
    means.freeSlot();
    return await storeOutput(context, job, target, converted, signal);
  } finally {
    progress.stop();
    await folders
      .giveBack(folder, file.sizeBytes < 8 * MB)
      .catch((error) => log.warn({ err: error, job: job.id }, "Could not remove a job's folder"));
  }
}
