import { constants, copyFile } from "node:fs/promises";
import { join } from "node:path";
import PQueue from "p-queue";
import type { Catalog } from "../catalog/catalog";
import { ConvertdError, hasCode, messageOf } from "../core/errors";
import type { FileFacts } from "../core/facts";
import { FAMILIES, type Family } from "../core/families";
import type { Step } from "../core/records";
import { createTypeDetector } from "../inspect/type";
import { openScratch, removeTree } from "../system/scratch";
import type { StepRunner } from "../worker/context";
import { readFacts } from "../worker/facts";
import { localPath, runSteps } from "../worker/run-steps";
import { temporaryFolder } from "./doctor/workspace";
import { openEngines } from "./engines";
import { loadLocalConfig, openConfiguredSandbox } from "./local-detector";
import type { Runner, Task, TaskFile, Watcher } from "./runner";

const CAUSE_CHARACTERS = 300;

type AcceptedTask = { family: Family; steps: Step[]; preserveMetadata: boolean };

/** Checks a task against the engines that are installed. */
function accept(catalog: Catalog, task: Task): AcceptedTask {
  if (task.kind === "steps") {
    const assetNames = task.assets.map(({ name }) => name);
    const { family } = catalog.acceptSteps(task.steps, task.inputs, true, assetNames);
    return { family, steps: task.steps, preserveMetadata: task.preserveMetadata };
  }
  const { route, preset, options, secrets } = catalog.accept(task.request, true);
  const step = { op: "convert", to: route.target, preset: preset.id, ...options, ...secrets };
  return { family: route.family, steps: [step], preserveMetadata: task.request.preserveMetadata ?? false };
}

/** Gives `work` a folder of its own. The cause of a crash goes in the error, as there is no log here to hold it. */
async function inFolder<Value>({ scratch }: StepRunner, work: (folder: string) => Promise<Value>): Promise<Value> {
  const folder = scratch.create("job");
  try {
    return await work(folder);
  } catch (error) {
    if (!hasCode(error, "engine_failed") || !error.cause) throw error;
    const cause = messageOf(error.cause).trim().slice(-CAUSE_CHARACTERS);
    const where = /^Step \d+ \(\w+\) failed( on ".*?")?\. /.exec(error.message)?.[0] ?? "";
    throw new ConvertdError("engine_failed", `${where}The converter failed: ${cause}`);
  } finally {
    await removeTree(folder);
  }
}

/** An engine sees a copy under a plain name, so it can neither change the original nor misread its name. */
async function copyIn(folder: string, role: "input" | "asset", position: number, file: TaskFile): Promise<TaskFile> {
  const path = localPath(folder, role, position, file.mime);
  await copyFile(file.path, path, constants.COPYFILE_FICLONE);
  return { ...file, path };
}

function runTask(runner: StepRunner, task: Task, accepted: AcceptedTask, watcher: Watcher): Promise<void> {
  const { signal, progress } = watcher;
  return inFolder(runner, async (folder) => {
    async function copyAll(role: "input" | "asset", files: readonly TaskFile[]): Promise<TaskFile[]> {
      const copies: TaskFile[] = [];
      for (const [position, file] of files.entries()) {
        signal.throwIfAborted();
        copies.push(await copyIn(folder, role, position, file));
      }
      return copies;
    }

    const { outputs, warnings } = await runSteps(runner, {
      folder,
      inputs: await copyAll("input", task.inputs),
      assets: await copyAll("asset", task.assets),
      steps: accepted.steps,
      outputName: null,
      isConversion: task.kind === "conversion",
      preserveMetadata: accepted.preserveMetadata,
      signal,
      progress,
      scan: async () => undefined,
      isScanning: async () => false,
    });
    const results = outputs.map(({ path, name }) => ({
      name,
      saveAs: (copy: string) => copyFile(path, copy, constants.COPYFILE_FICLONE | constants.COPYFILE_EXCL),
    }));
    await watcher.deliver(results, warnings);
  });
}

function readFactsOfCopy(runner: StepRunner, file: TaskFile, signal: AbortSignal): Promise<FileFacts> {
  return inFolder(runner, async (folder) => readFacts(runner, await copyIn(folder, "input", 0, file), folder, signal));
}

/** The engines with no server around them. All their files lie in one temporary folder, removed on disposal. */
export async function openLocal(
  configPath: string | undefined,
  warn: (message: string) => void,
): Promise<Runner & { catalog: Catalog }> {
  const loaded = loadLocalConfig(configPath);
  for (const warning of loaded.warnings) warn(warning);
  const sandbox = await openConfiguredSandbox(loaded);
  if (sandbox.weakness !== null) warn(`Engines run without a sandbox, because ${sandbox.weakness}`);

  await using opened = new AsyncDisposableStack();
  const folder = opened.adopt(await temporaryFolder("convertd-"), removeTree);
  const scratch = await openScratch(join(folder, "scratch"));
  const engines = opened.adopt(await openEngines(loaded.config, sandbox, scratch), ({ close }) => close());
  const { detectType } = opened.use(createTypeDetector(async () => ({ sandbox, scratch })));
  const runner = { engines, scratch, detectType };
  const queues = new Map(FAMILIES.map((family) => [family, new PQueue({ concurrency: engines.slots(family).slots })]));
  // Most facts that take any time are a document's, so readings wait for that family's slots.
  const readings = new PQueue({ concurrency: engines.slots("document").slots });
  const kept = opened.move();
  return {
    catalog: engines.catalog,
    parallel: FAMILIES.reduce((sum, family) => sum + engines.slots(family).slots, 0),
    async run(task, watcher) {
      const accepted = accept(engines.catalog, task);
      await queues.get(accepted.family)?.add(() => runTask(runner, task, accepted, watcher));
    },
    readFacts: (file, signal) => readings.add(() => readFactsOfCopy(runner, file, signal)),
    [Symbol.asyncDispose]: () => kept.disposeAsync(),
  };
}
