import { join } from "node:path";
import { baseName, withDistinctNames, withStem } from "../catalog/file-names";
import { formatOfMime } from "../catalog/formats";
import type { Plan, Stage } from "../catalog/plan";
import { stepGathers } from "../catalog/steps";
import { ConvertdError, hasCode } from "../core/errors";
import type { Warning } from "../core/records";
import { quoted } from "../core/spelling";
import { producedSize, removeTree } from "../system/scratch";
import type { StepRunner } from "./context";
import { convertAssets } from "./convert-assets";
import { createFetcher } from "./fetcher";
import { stagesToJoin, withJoined } from "./join-steps";
import { collectWarnings } from "./reporting";
import { runPlan } from "./run-plan";
import { requireFewEnough, runStage } from "./run-stage";
import { mapSideBySide, roomFor } from "./side-by-side";
import { checkSizeGoals } from "./size-goals";
import { type PassingFile, partOf, type Report, type StepRun, sumOfParts, type Work } from "./step-run";

export type OutputFile = { path: string; name: string; mime: string; sizeBytes: number };

export type Outcome = { outputs: OutputFile[]; warnings: Warning[] };

type PlannedFile = { file: PassingFile; plan: Plan };

/** Where to put a job's input or asset. An engine can neither misread such a name nor be misled by its extension. */
export function localPath(folder: string, role: "input" | "asset", position: number, mime: string): string {
  return join(folder, `${role}-${position}.${formatOfMime(mime) ?? "bin"}`);
}

/** Running out of time or memory cannot be laid on one of the steps that shared a pass, so it names them all. */
function nameStep({ work, index, joinedSteps }: StepRun, error: ConvertdError): string {
  const names = work.steps.slice(index, index + joinedSteps + 1).map(({ op }) => op);
  const isShared = error.details.stage === undefined && hasCode(error, "timeout", "limit_exceeded", "engine_failed");
  if (isShared && joinedSteps > 0) return `Steps ${index + 1} to ${index + names.length} (${names.join(", ")})`;
  const at = error.details.stage ?? 0;
  return `Step ${index + at + 1} (${names[at]})`;
}

/** Makes an error name the step and, if it is known, the file. */
function locate(run: StepRun, file: PassingFile | undefined, error: unknown): unknown {
  if (!(error instanceof ConvertdError) || error === run.work.signal.reason) return error;
  const named = file && (file.isMerged ? "the merged file" : quoted(file.name));
  const where = `${nameStep(run, error)} failed${named ? ` on ${named}` : ""}.`;
  const message = run.work.isConversion ? error.message : `${where} ${error.message}`;
  return new ConvertdError(error.code, message, { ...error.details, input: file?.isMixed ? undefined : file?.origin });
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
    isMerged: run.step.op === "merge" && (files.length > 1 || first.isMerged),
    maxMb: undefined,
  };
  try {
    return await runStage(run, stage, files, parent, undefined, progress);
  } catch (error) {
    const blamed = error instanceof ConvertdError ? files.findIndex(({ path }) => path === error.details.path) : -1;
    throw locate(run, sources[blamed], error);
  }
}

async function withConvertedAssets(run: StepRun, planned: readonly PlannedFile[]): Promise<StepRun> {
  try {
    return {
      ...run,
      assets: await convertAssets(
        run,
        planned.map(({ plan }) => plan),
      ),
    };
  } catch (error) {
    throw locate(run, undefined, error);
  }
}

/** Gives what was made of each file. Results, warnings and errors come in the files' order, whichever ends first. */
async function runEach(run: StepRun, planned: readonly PlannedFile[], progress: Report): Promise<PassingFile[][]> {
  const hasRoom = roomFor(
    run.runner.engines,
    planned.map(({ plan }) => plan),
  );
  const nextPart = sumOfParts(progress, planned.length);
  const warningsOfFiles: Warning[][] = [];
  let count = 0;
  const made = await mapSideBySide(planned, hasRoom, async ({ file, plan }) => {
    const own: Warning[] = [];
    warningsOfFiles.push(own);
    try {
      const results = await runPlan(
        { ...run, warnings: { add: (warning) => own.push(warning) } },
        plan,
        file,
        nextPart(),
      );
      count += results.length;
      requireFewEnough(count);
      return results;
    } catch (error) {
      throw locate(run, file, error);
    }
  });
  for (const warning of warningsOfFiles.flat()) run.warnings.add(warning);
  return made;
}

async function runStep(given: StepRun, planned: readonly PlannedFile[], progress: Report): Promise<PassingFile[]> {
  const run = await withConvertedAssets(given, planned);
  const gathering = stepGathers(run.step) ? planned[0]?.plan.at(-1) : undefined;
  const ownParts = planned.map(({ file, plan }) => ({ file, plan: gathering ? plan.slice(0, -1) : plan }));
  const made = await runEach(run, ownParts, gathering ? partOf(progress, 0, 2) : progress);
  const results = made.flat();
  const sources = planned.flatMap(({ file }, at) => made[at]?.map(() => file) ?? []);
  return gathering ? gather(run, gathering, withDistinctNames(results), sources, partOf(progress, 1, 2)) : results;
}

/** Plans every file before running any, so that one which the step cannot take fails the job at once. */
function planEach(run: StepRun, files: readonly PassingFile[]): PlannedFile[] {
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

/** A warning is withdrawn only if every file has been through an operation that makes it untrue. */
function withdrawnBy(plans: readonly Plan[], joined: readonly Stage[]): string[] {
  const codes = plans.map((plan) => [...plan, ...joined].flatMap(({ operation }) => operation.withdraws ?? []));
  return codes[0]?.filter((code) => codes.every((each) => each.includes(code))) ?? [];
}

function outputsOf(files: readonly PassingFile[], outputName: string | null): OutputFile[] {
  const outputs = files.map(({ path, name, mime, suffix, keepsName }) => ({
    path,
    name: outputName === null || keepsName ? name : withStem(name, outputName, suffix),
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
  let stepsDone = 0;
  for (const [index, step] of work.steps.entries()) {
    if (index < stepsDone) continue;
    const run: StepRun = {
      runner,
      work,
      step,
      index,
      joinedSteps: 0,
      assets,
      warnings,
      fetcher,
      warnedCodes: new Map(),
      folders: [],
      unpackedBytes: new Map(),
    };
    const planned = planEach(run, files);
    const plans = planned.map(({ plan }) => plan);
    const joined = stagesToJoin(runner.engines.catalog, plans, work.steps.slice(index + 1));
    const stepCount = 1 + joined.length;
    files = await runStep(
      { ...run, joinedSteps: joined.length },
      planned.map(({ file, plan }) => ({ file, plan: withJoined(plan, joined) })),
      (fraction) => work.progress((index + fraction * stepCount) / work.steps.length),
    );
    files = checkSizeGoals(run, files);
    stepsDone += stepCount;
    for (const code of withdrawnBy(plans, joined)) warnings.withdraw(code);
    // Every step writes files of its own, so those of the step before are no longer needed.
    for (const folder of earlierFolders) await removeTree(folder);
    earlierFolders = run.folders;
  }
  return { outputs: outputsOf(files, work.outputName), warnings: warnings.all() };
}
