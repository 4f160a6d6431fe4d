import type { CallbackRequest } from "../core/callbacks";
import { mapConcurrently } from "../core/concurrency";
import { deleteObject } from "../core/deletions";
import { ConvertdError, hasCode } from "../core/errors";
import { FILE_LEASE_MS, hasEnded, type JobWithOutputs } from "../core/records";
import type { Caller, Context } from "./context";
import { waitForEnd } from "./job-control";
import { createJob, type JobRequest } from "./jobs";
import { type ReceivedJobFile, withStoredFiles } from "./received-files";

// A transient job is erased, and its files are deleted, when its request ends. If the server dies first, the files'
// lease runs out and the sweep does both.

const RENEWAL_PAUSE_MS = FILE_LEASE_MS / 4;
const DELETIONS_AT_ONCE = 16;

export type TransientRequest = Pick<JobRequest, "steps" | "preserveMetadata"> & {
  /** Already identified, with the inputs in their order. */
  files: (ReceivedJobFile & { password?: string })[];
};

function queue(
  context: Context,
  caller: Caller,
  { files, ...settings }: TransientRequest,
  callback?: CallbackRequest,
): Promise<{ id: string }> {
  return withStoredFiles(context, caller, files, (stored) => {
    const references = stored.map(({ id, name }, index) => ({ fileId: id, name, password: files[index]?.password }));
    const inputs = references.filter((_, index) => !files[index]?.isAsset);
    const assets = references.filter((_, index) => files[index]?.isAsset);
    return createJob(context, caller, { ...settings, inputs, assets, callback, transient: !callback }, () => undefined);
  });
}

type Leases = { leased: Set<string>; leaseFile(id: string): number; stopRenewing(): void };

function startLeases({ store, log }: Context): Leases {
  const leased = new Set<string>();
  function leaseFile(id: string): number {
    leased.add(id);
    return Date.now() + FILE_LEASE_MS;
  }
  function renew(): void {
    const renewal = store.files.keepUntil([...leased], Date.now() + FILE_LEASE_MS);
    renewal.catch((error) => log.warn({ err: error }, "Could not renew the lease of a request's files"));
  }
  const timer = setInterval(renew, RENEWAL_PAUSE_MS);
  return { leased, leaseFile, stopRenewing: () => clearInterval(timer) };
}

/**
 * Scans and stores the files, and queues a lasting job whose result goes to the callback. The files need their lease
 * only until then, because the job holds them, and after it the delivery.
 */
export function queueWithCallback(
  context: Context,
  caller: Caller,
  request: TransientRequest,
  callback: CallbackRequest,
): Promise<{ id: string }> {
  const { leaseFile, stopRenewing } = startLeases(context);
  return queue(context, { ...caller, leaseFile }, request, callback).finally(stopRenewing);
}

function cancelled(): ConvertdError {
  return new ConvertdError("cancelled", "The job was cancelled.");
}

async function waitForTransient(
  context: Context,
  caller: Caller,
  id: string,
  signals: AbortSignal[],
): Promise<JobWithOutputs> {
  try {
    return await waitForEnd(context, caller, id, "transient", Number.POSITIVE_INFINITY, signals);
  } catch (error) {
    // If the lease could not be renewed in time, the sweep has erased the job.
    throw hasCode(error, "not_found") ? cancelled() : error;
  }
}

/** The job goes first, because the sweep finds a job that was left behind only through its files. */
async function removeTraces(context: Context, jobId: string | undefined, fileIds: string[]): Promise<void> {
  if (jobId) await context.store.jobs.erase(jobId, Date.now());
  await mapConcurrently(fileIds, DELETIONS_AT_ONCE, async (id) => {
    await deleteObject(context, await context.store.files.remove(id, Date.now()));
  });
}

/**
 * Scans and stores the files, runs the job, and lends it to `use` once it has ended. A signal that aborts cancels it.
 * Whatever happens, neither its files nor their names nor its steps are kept afterwards.
 */
export async function withTransientJob<Result>(
  context: Context,
  caller: Caller,
  request: TransientRequest,
  signals: AbortSignal[],
  use: (ended: JobWithOutputs) => Promise<Result>,
): Promise<Result> {
  const { store, log } = context;
  const { leased, leaseFile, stopRenewing } = startLeases(context);
  let id: string | undefined;
  try {
    ({ id } = await queue(context, { ...caller, leaseFile }, request));
    let found = await waitForTransient(context, caller, id, signals);
    if (!hasEnded(found.job.status)) {
      await store.jobs.cancel(id, Date.now());
      // It may have completed just before, and then it has outputs to delete.
      found = (await store.jobs.get(id)) ?? found;
    }
    for (const { fileId } of found.outputs) leaseFile(fileId);
    if (found.job.status !== "cancelled") return await use(found);
    throw cancelled();
  } finally {
    stopRenewing();
    await removeTraces(context, id, [...leased]).catch((error) =>
      log.warn({ err: error }, "Could not delete a request's files, which are left to the sweep"),
    );
  }
}
