import { mkdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import type { ProducedFile, RunContext } from "../catalog/engine";
import { baseName, resultName } from "../catalog/file-names";
import { FORMATS, formatOfMime } from "../catalog/formats";
import type { Stage } from "../catalog/plan";
import { MAX_OUTPUTS } from "../catalog/steps";
import { ConvertdError } from "../core/errors";
import { fileSource } from "../core/file-source";
import { MB } from "../core/units";
import { THUMBNAIL_WARNINGS } from "../core/warnings";
import { producedSize } from "../system/scratch";
import { presentable, withinLimits } from "./limits";
import { type PassingFile, type Report, type StepRun, subjectOf } from "./step-run";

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
    const { isAttachment, keepsName } = file;
    const format = formatOfMime(mime);
    return { path, name, mime, format, madeHere: false, suffix: "", origin, isMixed, isAttachment, keepsName };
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
    isMerged: parent.isMerged && suffix === "" && file.name === undefined,
    maxMb: file.maxMb ?? (file.format === parent.format ? parent.maxMb : undefined),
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
  const fetch: RunContext["fetch"] = (url, request) =>
    fetcher(url, { ...context, signal: AbortSignal.any([context.signal, done.signal]) }, request);
  try {
    return await runner.engines.run(stage, inputs, { ...context, fetch });
  } finally {
    done.abort();
  }
}

/** The results are named after `parent`. Warnings name `subject` or, without one, the file that the engine points to. */
export async function runStage(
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
    const file = about?.isAttachment ? about : (subject ?? about);
    const named = work.isConversion && !file?.isAttachment ? undefined : file;
    const message = presentable(text, runner.scratch.root);
    codes.add(code);
    if (stage.isPreview && !THUMBNAIL_WARNINGS.includes(code)) return;
    run.warnings.add({ code, message: named ? `${subjectOf(named)}: ${message}` : message });
  };
  const { signal, scan, isScanning } = work;
  const context = {
    workDir,
    assets: run.assets,
    joined: stage.joined,
    isPreview: stage.isPreview,
    preserveMetadata: work.preserveMetadata && !stage.isPreview,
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

export function requireFewEnough(count: number): void {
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
