import { readFileSync } from "node:fs";
import { FORMATS, type FormatId, outputName } from "../catalog/formats";
import { deleteObject } from "../core/deletions";
import { fileSource } from "../core/file-source";
import { newId } from "../core/ids";
import { conversionOf, type Job } from "../core/records";
import { storageKeyFor } from "../core/storage-key";
import { HOUR_MS, MB } from "../core/units";
import type { WorkerContext } from "./context";
import type { Converted } from "./convert";

async function sha256Of(path: string, size: number): Promise<string> {
  if (size < MB / 2) return Bun.SHA256.hash(readFileSync(path), "hex");
  const hasher = new Bun.CryptoHasher("sha256");
  for await (const chunk of fileSource(path, size).stream()) hasher.update(chunk);
  return hasher.digest("hex");
}

/** Each attempt stores under a key of its own, and only the current attempt's commit makes that a file. */
export async function storeOutput(
  context: WorkerContext,
  job: Job,
  target: FormatId,
  converted: Converted,
  signal: AbortSignal,
): Promise<boolean> {
  const { store, storage, tiers } = context;
  const { output, sizeBytes, warnings } = converted;
  const { accountId } = job;
  const [id, name, { mime }] = [newId(), outputName(conversionOf(job).inputName, target), FORMATS[target]];
  const storageKey = storageKeyFor(accountId, id, name, Date.now());
  const sha256 = await sha256Of(output, sizeBytes);
  const tier = (await store.accounts.get(accountId))?.tier ?? "free";
  const abandon = (): Promise<boolean> => deleteObject(context, { storageKey, uploadToken: null });

  await store.attempts.stage([storageKey], Date.now());
  try {
    await storage.put(storageKey, output, mime, signal);
  } catch (error) {
    await abandon();
    throw error;
  }
  const createdAt = Date.now();
  const expiresAt = createdAt + Math.round(tiers[tier].retention_hours * HOUR_MS);
  const file = {
    id,
    accountId,
    storageKey,
    name,
    mime,
    sizeBytes,
    sha256,
    scannedWith: null,
    facts: null,
    createdAt,
    expiresAt,
  };
  // If this throws, the commit may still have happened, so the object is left for the sweep to judge.
  const completed = await store.attempts.complete(job, [file], warnings);
  if (!completed) await abandon();
  return completed;
}
