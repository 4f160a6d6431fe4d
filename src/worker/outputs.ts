import { readFileSync } from "node:fs";
import { mapConcurrently } from "../core/concurrency";
import { deleteObject } from "../core/deletions";
import { fileSource } from "../core/file-source";
import { newId } from "../core/ids";
import { FILE_LEASE_MS, type Job, type StoredFile } from "../core/records";
import { storageKeyFor } from "../core/storage-key";
import { HOUR_MS, MB } from "../core/units";
import type { WorkerContext } from "./context";
import type { Outcome } from "./run-steps";

/** Writes that run together share their flushes. */
const WRITES_AT_ONCE = 8;

async function sha256Of(path: string, size: number): Promise<string> {
  if (size < MB / 2) return Bun.SHA256.hash(readFileSync(path), "hex");
  const hasher = new Bun.CryptoHasher("sha256");
  for await (const chunk of fileSource(path, size).stream()) hasher.update(chunk);
  return hasher.digest("hex");
}

/**
 * Each attempt stores under keys of its own, and one commit of the current attempt makes files of them all.
 * So a crash at any point leaves either every output or none. False if the attempt is no longer the current one.
 */
export async function storeOutputs(
  context: WorkerContext,
  job: Job,
  { outputs, warnings }: Outcome,
  signal: AbortSignal,
): Promise<boolean> {
  const { store, storage, tiers } = context;
  const { accountId } = job;
  const tier = (await store.accounts.get(accountId))?.tier ?? "free";
  const staged = outputs.map((output) => {
    const id = newId();
    return { ...output, id, storageKey: storageKeyFor(accountId, id, output.name, Date.now()) };
  });
  const storageKeys = staged.map(({ storageKey }) => storageKey);
  async function abandon(): Promise<void> {
    for (const storageKey of storageKeys) {
      // If storage is down, the rest stay listed for the sweep.
      if (!(await deleteObject(context, { storageKey, uploadToken: null }))) return;
    }
  }

  await store.attempts.stage(storageKeys, Date.now(), job);
  const written = await mapConcurrently(staged, WRITES_AT_ONCE, async ({ path, ...output }) => {
    signal.throwIfAborted();
    const sha256 = await sha256Of(path, output.sizeBytes);
    await storage.put(output.storageKey, path, output.mime, signal);
    return { ...output, sha256 };
  }).catch(async (error) => {
    await abandon();
    throw error;
  });

  const createdAt = Date.now();
  const keptMs = job.kind === "transient" ? FILE_LEASE_MS : Math.round(tiers[tier].retention_hours * HOUR_MS);
  const expiresAt = createdAt + keptMs;
  const files = written.map(
    (output): StoredFile => ({ ...output, accountId, scannedWith: null, facts: null, createdAt, expiresAt }),
  );
  // If this throws, the commit may still have happened, so the objects are left for the sweep to judge.
  const completed = await store.attempts.complete(job, files, warnings);
  if (!completed) await abandon();
  return completed;
}
