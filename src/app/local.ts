import { constants, copyFile } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import PQueue from "p-queue";
import type { Catalog, ConversionRequest } from "../catalog/catalog";
import { loadConfig } from "../config/load";
import { ConvertdError, hasCode, messageOf } from "../core/errors";
import { FAMILIES } from "../core/families";
import type { DetectType } from "../core/inspection";
import type { Warning } from "../core/records";
import { createTypeDetector } from "../inspect/type";
import { openSandbox } from "../system/sandbox";
import { openScratch, removeTree, type Scratch } from "../system/scratch";
import { localPath, runSteps } from "../worker/run-steps";
import { temporaryFolder } from "./doctor/workspace";
import { type OpenEngines, openEngines } from "./engines";

const CAUSE_CHARACTERS = 300;

/** One file to convert. The result is written to `destination`, which must not exist. */
export type FileOrder = {
  input: string;
  destination: string;
  request: ConversionRequest;
  signal: AbortSignal;
  progress(fraction: number): void;
};

export type FileConverter = AsyncDisposable & {
  /** How many orders are worth having under way. */
  parallel: number;
  convert(order: FileOrder): Promise<Warning[]>;
};

function converterOn(engines: OpenEngines, scratch: Scratch, detectType: DetectType): FileConverter["convert"] {
  const queues = new Map(FAMILIES.map((family) => [family, new PQueue({ concurrency: engines.slots(family) })]));
  return async ({ input: original, destination, request, signal, progress }) => {
    const { route, preset, options, secrets } = engines.catalog.accept(request, true);
    const queue = queues.get(route.family) ?? new PQueue();
    return queue.add(async () => {
      signal.throwIfAborted();
      const folder = scratch.create("job");
      try {
        // An engine sees a copy under a plain name, so it can neither change the original nor misread its name.
        const path = localPath(folder, "input", 0, request.sourceMime);
        await copyFile(original, path, constants.COPYFILE_FICLONE);
        const { outputs, warnings } = await runSteps(
          { engines, scratch, detectType },
          {
            folder,
            inputs: [{ path, name: basename(original), mime: request.sourceMime }],
            assets: [],
            steps: [{ op: "convert", to: route.target, preset: preset.id, ...options, ...secrets }],
            outputName: null,
            isConversion: true,
            preserveMetadata: request.preserveMetadata ?? false,
            signal,
            progress,
            scan: async () => undefined,
          },
        );
        for (const output of outputs)
          await copyFile(output.path, destination, constants.COPYFILE_FICLONE | constants.COPYFILE_EXCL);
        return warnings;
      } catch (error) {
        if (!hasCode(error, "engine_failed") || !error.cause) throw error;
        // There is no log here to hold the cause.
        const cause = messageOf(error.cause).trim().slice(-CAUSE_CHARACTERS);
        throw new ConvertdError("engine_failed", `The converter failed: ${cause}`);
      } finally {
        await removeTree(folder);
      }
    });
  };
}

/** The engines with no server around them. All their files lie in one temporary folder, removed on disposal. */
export async function openLocal(
  configPath: string | undefined,
  warn: (message: string) => void,
): Promise<FileConverter & { catalog: Catalog }> {
  // The system's config is the service's own, and other users often may not read it.
  const places = { cwd: process.cwd(), systemFile: resolve("convertd.toml") };
  const { CONVERTD_API_KEY: _key, ...env } = process.env;
  const { config, file, warnings } = loadConfig(configPath, env, places);
  for (const warning of warnings) warn(warning);
  const sandbox = await openSandbox(
    config.sandbox,
    [config.data_dir, file ?? "", config.server.tls_key].filter(Boolean),
  );
  if (sandbox.weakness !== null) warn(`Engines run without a sandbox, because ${sandbox.weakness}`);

  await using opened = new AsyncDisposableStack();
  const folder = opened.adopt(await temporaryFolder("convertd-"), removeTree);
  const scratch = await openScratch(join(folder, "scratch"));
  const engines = opened.adopt(await openEngines(config, sandbox, scratch), ({ close }) => close());
  const { detectType } = opened.use(createTypeDetector(async () => ({ sandbox, scratch })));
  const kept = opened.move();
  return {
    catalog: engines.catalog,
    parallel: FAMILIES.reduce((sum, family) => sum + engines.slots(family), 0),
    convert: converterOn(engines, scratch, detectType),
    [Symbol.asyncDispose]: () => kept.disposeAsync(),
  };
}
