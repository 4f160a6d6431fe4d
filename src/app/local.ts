import { constants, copyFile } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import PQueue from "p-queue";
import { type Catalog, type ConversionRequest, createCatalog } from "../catalog/catalog";
import { resolveOptions } from "../catalog/options";
import { loadConfig } from "../config/load";
import { ConvertdError, hasCode, messageOf } from "../core/errors";
import type { Warning } from "../core/records";
import { openSandbox } from "../system/sandbox";
import { openScratch, removeTree, type Scratch } from "../system/scratch";
import { convert } from "../worker/convert";
import { temporaryFolder } from "./doctor/workspace";
import { type Engines, openEngines } from "./engines";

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

function converterOn(engines: Engines, catalog: Catalog, scratch: Scratch): FileConverter["convert"] {
  const lanes = engines.lanes.map((lane) => ({ lane, queue: new PQueue({ concurrency: lane.slots }) }));
  return async ({ input: path, destination, request, signal, progress }) => {
    const { source, route, preset, options, secrets } = catalog.accept(request, true);
    const found = lanes.find(({ lane }) => lane.family === route.family);
    if (!found) throw new ConvertdError("unsupported_target", `There is no ${route.family} converter.`);
    return found.queue.add(async () => {
      signal.throwIfAborted();
      const [folder, workDir] = [scratch.create("input"), scratch.create("work")];
      try {
        // An engine sees a copy under a plain name, so it can neither change the original nor misread its name.
        const input = join(folder, `input.${source}`);
        await copyFile(path, input, constants.COPYFILE_FICLONE);
        const work = {
          input,
          inputName: basename(path),
          workDir,
          source,
          target: route.target,
          preset: preset.id,
          options: resolveOptions(route, preset, { ...options, ...secrets }),
          preserveMetadata: request.preserveMetadata ?? false,
          signal,
          progress,
          scan: async () => undefined,
        };
        const { output, warnings } = await convert(found.lane, work, scratch.root);
        await copyFile(output, destination, constants.COPYFILE_FICLONE | constants.COPYFILE_EXCL);
        return warnings;
      } catch (error) {
        if (!hasCode(error, "engine_failed") || !error.cause) throw error;
        // There is no log here to hold the cause.
        const cause = messageOf(error.cause).trim().slice(-CAUSE_CHARACTERS);
        throw new ConvertdError("engine_failed", `The converter failed: ${cause}`);
      } finally {
        await Promise.all([folder, workDir].map(removeTree));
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
  const catalog = createCatalog(engines.installed);
  const kept = opened.move();
  return {
    catalog,
    parallel: engines.lanes.reduce((sum, { slots }) => sum + slots, 0),
    convert: converterOn(engines, catalog, scratch),
    [Symbol.asyncDispose]: () => kept.disposeAsync(),
  };
}
