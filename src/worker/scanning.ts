import { statSync } from "node:fs";
import { ConvertdError } from "../core/errors";
import { fileSource } from "../core/file-source";
import type { Verdict } from "../core/inspection";
import type { Job, StoredFile } from "../core/records";
import type { WorkerContext } from "./context";

/** Throws `malware_detected` for an infected file. */
export async function scanFile({ scanner }: WorkerContext, path: string, signal: AbortSignal): Promise<Verdict> {
  const verdict = await scanner.scan(fileSource(path, statSync(path).size), signal);
  if (verdict.kind !== "infected") return verdict;
  const message = `The scan found ${verdict.threat}. The input has been deleted.`;
  throw new ConvertdError("malware_detected", message, { threat: verdict.threat });
}

/** Scans the input again unless the signatures now in use have already passed it. */
export async function ensureScanned(
  context: WorkerContext,
  job: Job,
  input: StoredFile,
  path: string,
  signal: AbortSignal,
): Promise<void> {
  const { scanner, store } = context;
  const signatures = await scanner.signatures();
  if (signatures === null || signatures === input.scannedWith) return;
  await store.attempts.report(job, "scanning", 0);
  const verdict = await scanFile(context, path, signal);
  if (verdict.kind === "clean") await store.files.markScanned(input.id, verdict.signatures);
  await store.attempts.report(job, "processing", 0);
}
