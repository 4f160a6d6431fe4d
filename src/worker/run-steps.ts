import { mkdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import type { LocalFile, ProducedFile, RunContext } from "../catalog/engine";
import { baseName, resultName, withDistinctNames, withStem } from "../catalog/file-names";
import { FORMATS, formatOfMime } from "../catalog/formats";
import type { Plan, Stage } from "../catalog/plan";
import { MAX_OUTPUTS, stepGathers } from "../catalog/steps";
import { ConvertdError } from "../core/errors";
import { fileSource } from "../core/file-source";
import type { Step, Warning } from "../core/records";
import { quoted } from "../core/spelling";
import { MB } from "../core/units";
import type { WarningCode } from "../core/warnings";
import { producedSize, removeTree } from "../system/scratch";
import type { StepRunner } from "./context";
import { createFetcher, type Fetcher } from "./fetcher";
import { presentable, withinLimits } from "./limits";
import { collectWarnings, type WarningList } from "./reporting";

/** A file in the scratch area, under a path that `localPath` chose. */
export type InputFile = { path: string; name: string; mime: string; password?: string };

export type Work = Pick<RunContext, "preserveMetadata" | "signal" | "progress" | "scan" | "isScanning"> & {
  /** Holds all the working files. The caller removes it. */
  folder: string;
  inputs: readonly InputFile[];
  assets: readonly InputFile[];
  /** With their passwords. */
  steps: readonly Step[];
  outputName: string | null;
  /** A conversion has one file and one step, so its messages name neither. */
  isConversion: boolean;
};

export type OutputFile = { path: string; name: string; mime: string; sizeBytes: number };

export type Outcome = { outputs: OutputFile[]; warnings: Warning[] };

/** A file on its way through the steps. */
type PassingFile = LocalFile & {
  mime: string;
  /** What its name has gained since the input's stem, such as "-2". */
  suffix: string;
  /** The position of the job's input that it came from, or the first of them. */
  origin: number;
  /** Whether it holds parts of several inputs, so that no one of them can be blamed for it. */
  isMixed: boolean;
};

/** One step of one job, while it runs. */
type StepRun = {
  runner: StepRunner;
  work: Work;
  step: Step;
  index: number;
  assets: readonly LocalFile[];
  warnings: WarningList;
  fetcher: Fetcher;
  /** The codes that this step has warned of, by the path of the file that it was given. */
  warnedCodes: Map<string, Set<WarningCode>>;
  /** The folders that this step has made. */
  folders: string[];
  /** How much this step has unpacked, by the position of the job's input that it came from. */
  unpackedBytes: Map<number, number>;
};

type Report = (fraction: number) => void;

/** Where to put a job's input or asset. An engine can neither misread such a name nor be misled by its extension. */
export function localPath(folder: string, role: "input" | "asset", position: number, mime: string): string {
  return join(folder, `${role}-${position}.${formatOfMime(mime) ?? "bin"}`);
}

/** Reports the progress of one of `count` equal parts. */
function partOf(report: Report, part: number, count: number): Report {
  return (fraction) => report((part + fraction) / count);
}

/** Makes an error name the step and, if it is known, the file. */
function locate(run: StepRun, file: PassingFile | undefined, error: unknown): unknown {
  if (!(error instanceof ConvertdError) || error === run.work.signal.reason) return error;
  const where = `Step ${run.index + 1} (${run.step.op}) failed${file ? ` on ${quoted(file.name)}` : ""}.`;
  const message = run.work.isConversion ? error.message : `${where} ${error.message}`;
  return new ConvertdError(error.code, message, { ...error.details, input: file?.isMixed ? undefined : file?.origin });
}

/** Content that was only unpacked gets the checks of an upload. */
async function inspectUnpacked(
  run: StepRun,
  file: ProducedFile,
  name: string,
): Promise<{ path: string; mime: string }> {
  const source = fileSource(file.path, producedSize(file.path));
  const { mime } = await run.runner.detectType(source, "application/octet-stream", baseName(name));
  await run.work.scan(file.path);
  const path = `${file.path}.${formatOfMime(mime) ?? "bin"}`;
  renameSync(file.path, path);
  return { path, mime };
}

async function adopt(run: StepRun, file: ProducedFile, parent: PassingFile): Promise<PassingFile> {
  const { origin, isMixed } = parent;
  if (file.format === undefined) {
    const name = file.name ?? parent.name;
    const { path, mime } = await inspectUnpacked(run, file, name);
    return { path, name, mime, format: formatOfMime(mime), madeHere: false, suffix: "", origin, isMixed };
  }
  producedSize(file.path);
  const suffix = file.suffix ?? "";
  return {
    path: file.path,
    name: file.name ?? resultName(parent.name, suffix, file.format),
    mime: FORMATS[file.format].mime,
    format: file.format,
    madeHere: true,
    suffix: parent.suffix + suffix,
    origin,
    isMixed,
  };
}

/** Lets the engine fetch, and stops the requests that are still under way when it is done. */
async function runEngine(
  { runner, fetcher }: StepRun,
  stage: Stage,
  inputs: readonly PassingFile[],
  context: Omit<RunContext, "fetch">,
): Promise<ProducedFile[]> {
  const done = new AbortController();
  const fetch: RunContext["fetch"] = (url) =>
    fetcher(url, { ...context, signal: AbortSignal.any([context.signal, done.signal]) });
  try {
    return await runner.engines.run(stage, inputs, { ...context, fetch });
  } finally {
    done.abort();
  }
}

/** The results are named after `parent`. Warnings name `subject` or, without one, the file that the engine points to. */
async function runStage(
  run: StepRun,
  stage: Stage,
  inputs: readonly PassingFile[],
  parent: PassingFile,
  subject: PassingFile | undefined,
  progress: Report,
): Promise<PassingFile[]> {
  const { runner, work } = run;
  const workDir = join(work.folder, `step-${run.index}-${run.folders.length}`);
  mkdirSync(workDir);
  run.folders.push(workDir);
  const codes = run.warnedCodes.get(subject?.path ?? workDir) ?? new Set();
  run.warnedCodes.set(subject?.path ?? workDir, codes);
  const hasWarned: RunContext["hasWarned"] = (...asked) => asked.some((code) => codes.has(code));
  const warn: RunContext["warn"] = (code, text, about) => {
    const name = work.isConversion ? undefined : (subject ?? about)?.name;
    const message = presentable(text, runner.scratch.root);
    codes.add(code);
    run.warnings.add({ code, message: name === undefined ? message : `${quoted(name)}: ${message}` });
  };
  const { preserveMetadata, signal, scan, isScanning } = work;
  const context = {
    workDir,
    assets: run.assets,
    preserveMetadata,
    signal,
    scan,
    isScanning,
    progress,
    warn,
    hasWarned,
  };
  const produced = await withinLimits(runner, stage.operation.family, context, (limited) =>
    runEngine(run, stage, inputs, limited),
  );
  // A later stage may gather any number of files. Only unpacked ones are counted here, because each costs a scan.
  const unpacked = produced.filter(({ format }) => format === undefined);
  requireFewEnough(unpacked.length);
  countUnpackedBytes(run, parent.origin, unpacked);
  const results: PassingFile[] = [];
  for (const file of produced) {
    signal.throwIfAborted();
    results.push(await adopt(run, file, parent));
  }
  progress(1);
  return results;
}

function requireFewEnough(count: number): void {
  if (count <= MAX_OUTPUTS) return;
  throw new ConvertdError("limit_exceeded", `A job may make at most ${MAX_OUTPUTS.toLocaleString("en")} files.`);
}

/** The engine limits each archive. An archive of archives would multiply that limit, so they are also added up. */
function countUnpackedBytes(run: StepRun, origin: number, files: readonly ProducedFile[]): void {
  const earlier = run.unpackedBytes.get(origin) ?? 0;
  const total = files.reduce((sum, { path }) => sum + producedSize(path), earlier);
  run.unpackedBytes.set(origin, total);
  const { maxUnpackedMb } = run.runner.engines;
  if (total <= maxUnpackedMb * MB) return;
  const message = `The archives of one input unpack to more than ${maxUnpackedMb} MB together, the server's max_unpacked_mb limit.`;
  throw new ConvertdError("limit_exceeded", message);
}

/** Takes one file through a plan. An operation that gathers takes what the one before it made of this file. */
async function runPlan(run: StepRun, plan: Plan, file: PassingFile, progress: Report): Promise<PassingFile[]> {
  let files: PassingFile[] = [{ ...file, password: file.password ?? run.step.input_password?.toString() }];
  for (const [position, stage] of plan.entries()) {
    const batches = stage.operation.gathers ? [files] : files.map((each) => [each]);
    const stageProgress = partOf(progress, position, plan.length);
    files = [];
    for (const [at, batch] of batches.entries()) {
      files.push(...(await runStage(run, stage, batch, file, file, partOf(stageProgress, at, batches.length))));
    }
  }
  return files;
}

/**
 * The result is named after the job's input that the first file came from.
 * `sources` holds, for each file, the one that the step was given, which is the one that an error names.
 */
async function gather(
  run: StepRun,
  stage: Stage,
  files: PassingFile[],
  sources: PassingFile[],
  progress: Report,
): Promise<PassingFile[]> {
  const [first] = files;
  if (!first) return [];
  const parent = {
    ...first,
    name: baseName(run.work.inputs[first.origin]?.name ?? first.name),
    suffix: "",
    isMixed: files.some(({ origin, isMixed }) => isMixed || origin !== first.origin),
  };
  try {
    return await runStage(run, stage, files, parent, undefined, progress);
  } catch (error) {
    const blamed = error instanceof ConvertdError ? files.findIndex(({ path }) => path === error.details.path) : -1;
    throw locate(run, sources[blamed], error);
  }
}

async function runStep(run: StepRun, files: readonly PassingFile[], progress: Report): Promise<PassingFile[]> {
  const planned = planEach(run, files);
  const gathering = stepGathers(run.step) ? planned[0]?.plan.at(-1) : undefined;
  const results: PassingFile[] = [];
  const sources: PassingFile[] = [];
  const eachProgress = gathering ? partOf(progress, 0, 2) : progress;
  for (const [at, { file, plan }] of planned.entries()) {
    try {
      const made = await runPlan(
        run,
        gathering ? plan.slice(0, -1) : plan,
        file,
        partOf(eachProgress, at, files.length),
      );
      results.push(...made);
      sources.push(...made.map(() => file));
      requireFewEnough(results.length);
    } catch (error) {
      throw locate(run, file, error);
    }
  }
  return gathering ? gather(run, gathering, withDistinctNames(results), sources, partOf(progress, 1, 2)) : results;
}

/** Plans every file before running any, so that one which the step cannot take fails the job at once. */
function planEach(run: StepRun, files: readonly PassingFile[]): { file: PassingFile; plan: Plan }[] {
  const plans = new Map<string, Plan>();
  return files.map((file) => {
    try {
      const plan = plans.get(file.mime) ?? run.runner.engines.catalog.plan(run.step, file.mime);
      plans.set(file.mime, plan);
      return { file, plan };
    } catch (error) {
      // The job was accepted, so this file came out of an archive, or this worker lacks an engine.
      throw locate(
        run,
        file,
        error instanceof ConvertdError ? new ConvertdError("unsupported_input", error.message) : error,
      );
    }
  });
}

function outputsOf(files: readonly PassingFile[], outputName: string | null): OutputFile[] {
  const outputs = files.map(({ path, name, mime, suffix }) => ({
    path,
    name: outputName === null ? name : withStem(name, outputName, suffix),
    mime,
    sizeBytes: producedSize(path),
  }));
  return withDistinctNames(outputs);
}

/** Runs a job's steps in order. Throws the signal's reason, or a ConvertdError fit to show. */
export async function runSteps(runner: StepRunner, work: Work): Promise<Outcome> {
  const warnings = collectWarnings();
  const fetcher = createFetcher(runner.engines.fetchSettings);
  const assets = work.assets.map((asset) => ({ ...asset, format: formatOfMime(asset.mime), madeHere: false }));
  let files: PassingFile[] = work.inputs.map((input, origin) => ({
    ...input,
    name: work.isConversion ? baseName(input.name) : input.name,
    format: formatOfMime(input.mime),
    madeHere: false,
    suffix: "",
    origin,
    isMixed: false,
  }));
  let earlierFolders: string[] = [];
  for (const [index, step] of work.steps.entries()) {
    const run: StepRun = {
      runner,
      work,
      step,
      index,
      assets,
      warnings,
      fetcher,
      warnedCodes: new Map(),
      folders: [],
      unpackedBytes: new Map(),
    };
    files = await runStep(run, files, partOf(work.progress, index, work.steps.length));
    // Every step writes files of its own, so those of the step before are no longer needed.
    for (const folder of earlierFolders) await removeTree(folder);
    earlierFolders = run.folders;
  }
  return { outputs: outputsOf(files, work.outputName), warnings: warnings.all() };
}
