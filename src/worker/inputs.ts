import { statSync } from "node:fs";
import { mapConcurrently } from "../core/concurrency";
import { ConvertdError } from "../core/errors";
import { type ByteRange, fileSource } from "../core/file-source";
import type { Verdict } from "../core/inspection";
import type { Job, JobFile, StoredFile } from "../core/records";
import { quoted } from "../core/spelling";
import type { WorkerContext } from "./context";
import { localPath } from "./run-steps";
import type { InputFile } from "./step-run";

const FETCHES_AT_ONCE = 8;

type Fetched = InputFile & { stored: StoredFile };

export type JobInputs = { inputs: InputFile[]; assets: InputFile[] };

/** Throws `malware_detected` for an infected file. */
export async function scanFile(
  { scanner }: WorkerContext,
  { accountId }: Job,
  path: string,
  signal: AbortSignal,
  part?: ByteRange,
  onStart?: () => void,
): Promise<Verdict> {
  const source = fileSource(path, part?.size ?? statSync(path).size, part?.start);
  const verdict = await scanner.scan(source, signal, { accountId, leave: signal, onStart }).catch((error) => {
    signal.throwIfAborted();
    throw error;
  });
  if (verdict.kind !== "infected") return verdict;
  const message = `The scan found ${verdict.threat}. The input has been deleted.`;
  throw new ConvertdError("malware_detected", message, { threat: verdict.threat });
}

/** Scans each file again unless the signatures now in use have already passed it. */
async function ensureScanned(context: WorkerContext, job: Job, files: Fetched[], signal: AbortSignal): Promise<void> {
  const { scanner, store } = context;
  const signatures = await scanner.signatures();
  if (signatures === null || files.every(({ stored }) => stored.scannedWith === signatures)) return;
  await store.attempts.report(job, "scanning", 0);
  for (const [input, { stored, path, name }] of files.entries()) {
    if (stored.scannedWith === signatures) continue;
    try {
      const verdict = await scanFile(context, job, path, signal);
      if (verdict.kind === "clean") await store.files.markScanned(stored.id, verdict.signatures);
    } catch (error) {
      if (!(error instanceof ConvertdError)) throw error;
      const message = job.kind === "conversion" ? error.message : `${quoted(name)}: ${error.message}`;
      throw new ConvertdError(error.code, message, { ...error.details, input });
    }
  }
  await store.attempts.report(job, "processing", 0);
}

/** Brings a job's files into its folder, scanned. Undefined if one has been deleted, which cancels the job. */
export async function fetchInputs(
  context: WorkerContext,
  job: Job,
  folder: string,
  signal: AbortSignal,
): Promise<JobInputs | undefined> {
  const { store, storage } = context;
  const placed = (role: "input" | "asset") => (file: JobFile, position: number) => ({
    ...file,
    path: localPath(folder, role, position, file.mime),
  });
  const wanted = [...job.inputs.map(placed("input")), ...job.assets.map(placed("asset"))];
  const fetched = await mapConcurrently(wanted, FETCHES_AT_ONCE, async ({ fileId, name, mime, path }) => {
    signal.throwIfAborted();
    const stored = await store.files.get(fileId);
    if (stored) await storage.fetch(stored.storageKey, path, signal);
    return stored && { path, name, mime, stored };
  });
  const files = fetched.filter((file) => file !== undefined);
  if (files.length < wanted.length) return undefined;
  await ensureScanned(context, job, files, signal);
  const local = files.map(({ path, name, mime }) => ({ path, name, mime }));
  return { inputs: local.slice(0, job.inputs.length), assets: local.slice(job.inputs.length) };
}
