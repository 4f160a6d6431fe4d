import { mkdirSync } from "node:fs";
import { join } from "node:path";
import PQueue from "p-queue";
import type { RunContext } from "../catalog/engine";
import { FORMATS, type FormatKind, formatOfMime } from "../catalog/formats";
import type { FileFacts } from "../core/facts";
import type { Family } from "../core/families";
import type { StoredFile } from "../core/records";
import { removeTree } from "../system/scratch";
import type { StepRunner, WorkerContext } from "./context";
import { withinLimits } from "./limits";
import { localPath } from "./run-steps";
import type { InputFile } from "./step-run";

const READINGS_AT_ONCE = 4;

const FAMILY_OF_KIND: Record<FormatKind, Family> = {
  image: "image",
  audio: "audio",
  video: "video",
  text: "document",
  sheet: "document",
  slides: "document",
  data: "document",
  drawing: "document",
  pdf: "document",
  archive: "archive",
};

/** What an engine is given for a look at a file, outside any job. */
export function silentRun(signal: AbortSignal): Omit<RunContext, "workDir" | "extendTimeout" | "fetch"> {
  return {
    assets: [],
    preserveMetadata: false,
    signal,
    progress: () => undefined,
    warn: () => undefined,
    hasWarned: () => false,
    // Facts and thumbnails hand out none of the file's bytes, so there is nothing to scan.
    scan: async () => undefined,
    isScanning: async () => false,
  };
}

/** Asks the engine of the file's format what it holds. The file lies in `folder`, which the caller removes. */
export async function readFacts(
  runner: Pick<StepRunner, "engines" | "scratch">,
  file: InputFile,
  folder: string,
  signal: AbortSignal,
): Promise<FileFacts> {
  const format = formatOfMime(file.mime);
  if (!format) return { format: null };
  const workDir = join(folder, "facts");
  mkdirSync(workDir);
  const context = { ...silentRun(signal), workDir };
  const facts = await withinLimits(runner, FAMILY_OF_KIND[FORMATS[format].kind], context, (limited) =>
    runner.engines.readFacts({ ...file, format, madeHere: false }, { ...limited, fetch: async () => undefined }),
  );
  return { format, ...facts };
}

/** Reads stored files' facts beside the queue: a few at a time, and one reading for all who ask of the same file. */
export function storedFactsReader(
  context: Pick<WorkerContext, "engines" | "scratch" | "storage">,
): (file: StoredFile) => Promise<FileFacts> {
  const queue = new PQueue({ concurrency: READINGS_AT_ONCE });
  const underWay = new Map<string, Promise<FileFacts>>();

  async function read({ storageKey, name, mime }: StoredFile): Promise<FileFacts> {
    const folder = context.scratch.create("facts");
    try {
      const path = localPath(folder, "input", 0, mime);
      await context.storage.fetch(storageKey, path);
      return await readFacts(context, { path, name, mime }, folder, new AbortController().signal);
    } finally {
      await removeTree(folder);
    }
  }

  return async (file) => {
    if (!formatOfMime(file.mime)) return { format: null };
    const reading = underWay.get(file.id) ?? queue.add(() => read(file)).finally(() => underWay.delete(file.id));
    underWay.set(file.id, reading);
    return reading;
  };
}
