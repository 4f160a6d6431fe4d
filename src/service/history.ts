import { deleteObject } from "../core/deletions";
import { ConvertdError } from "../core/errors";
import { parseId } from "../core/ids";
import { hasEnded, type Job, type JobWithOutputs, type StoredFile } from "../core/records";
import type { JobFilter } from "../core/store";
import type { Caller, Context } from "./context";
import { isLive } from "./files";

// The history lists conversions and jobs together. Either is called an entry here.

/** Newest first. Ids sort by time, so the two kinds merge by them. */
export async function entryIds({ store }: Context, filter: JobFilter): Promise<string[]> {
  const conversions = await store.jobs.listIds({ ...filter, kind: "conversion" });
  const jobs = await store.jobs.listIds({ ...filter, kind: "job" });
  return [...conversions, ...jobs].sort().reverse().slice(0, filter.limit);
}

export async function ownEntry({ store }: Context, caller: Caller, id: string): Promise<JobWithOutputs> {
  const parsed = parseId(id);
  const found = parsed && (await store.jobs.get(parsed));
  if (found && found.job.accountId === caller.account.id && found.job.kind !== "transient") return found;
  throw new ConvertdError("not_found", "There is no such entry in the history.");
}

/** The inputs and assets that have been neither deleted nor left to expire. */
export async function liveSources({ store }: Context, { inputs, assets }: Job): Promise<StoredFile[]> {
  const ids = new Set([...inputs, ...assets].map(({ fileId }) => fileId));
  return (await store.files.getMany([...ids])).filter(isLive);
}

export function liveOutputs({ outputs }: JobWithOutputs): StoredFile[] {
  return outputs.flatMap(({ file }) => (file && isLive(file) ? [file] : []));
}

/** An entry's uploads and results. An input with a checksum is another entry's result, and goes with that one. */
export function filesOfEntry(entry: JobWithOutputs, sources: StoredFile[]): StoredFile[] {
  return [...sources.filter(({ sha256 }) => sha256 === null), ...liveOutputs(entry)];
}

/** Whether the job was given a password for its results, and no later step made other files of them. */
export function isProtected({ kind, steps, secretKeys }: Job): boolean {
  if (kind === "conversion") return secretKeys.includes("password");
  const last = steps.findLastIndex(({ op }) => op !== "pack");
  const closing = steps.map((_, index) => index).filter((index) => index >= last);
  return closing.some((index) => secretKeys.includes(`steps[${index}].password`));
}

/** Deletes the files of entries that have ended. It cancels nothing: it returns the files that running jobs need. */
export async function deleteEntryFiles(context: Context, caller: Caller, ids: string[]): Promise<StoredFile[]> {
  for (const id of ids) {
    const { job } = await ownEntry(context, caller, id);
    if (!hasEnded(job.status)) throw new ConvertdError("wrong_state", "Cancel a job before you delete its files.");
  }
  const kept = new Map<string, StoredFile>();
  for (const id of ids) {
    const entry = await ownEntry(context, caller, id);
    for (const file of filesOfEntry(entry, await liveSources(context, entry.job))) {
      const outcome = await context.store.files.removeUnlessNeeded(file.id, Date.now());
      if (outcome === "needed") kept.set(file.id, file);
      else if (outcome) await deleteObject(context, outcome);
    }
  }
  return [...kept.values()];
}
