import type { CallbackRequest } from "../core/callbacks";
import { mapConcurrently } from "../core/concurrency";
import { deleteObject } from "../core/deletions";
import { ConvertdError } from "../core/errors";
import { FILE_LEASE_MS, hasEnded, type JobWithOutputs } from "../core/records";
import type { Caller, Context } from "./context";
import { waitForEnd } from "./job-control";
import { createJob, type JobRequest } from "./jobs";
import { type ReceivedJobFile, withStoredFiles } from "./uploads";

// A transient job's files are deleted when its request ends. If the server dies first, their lease runs out and the
// sweep takes them.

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

async function deleteFiles(context: Context, ids: string[]): Promise<void> {
  await mapConcurrently(ids, DELETIONS_AT_ONCE, async (id) => {
    await deleteObject(context, await context.store.files.remove(id, Date.now()));
  });
}

/**
 * Scans and stores the files, runs the job, and lends it to `use` once it has ended. A signal that aborts cancels it.
 * Whatever happens, none of its files is left in storage afterwards.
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
  try {
    const { id } = await queue(context, { ...caller, leaseFile }, request);
    let found = await waitForEnd(context, caller, id, "transient", Number.POSITIVE_INFINITY, signals);
    if (!hasEnded(found.job.status)) {
      await store.jobs.cancel(id, Date.now());
      // It may have completed just before, and then it has outputs to delete.
      found = (await store.jobs.get(id)) ?? found;
    }
    for (const { fileId } of found.outputs) leaseFile(fileId);
    if (found.job.status !== "cancelled") return await use(found);
    throw new ConvertdError("cancelled", "The job was cancelled.");
  } finally {
    stopRenewing();
    await deleteFiles(context, [...leased]).catch((error) =>
      log.warn({ err: error }, "Could not delete a request's files, which are left to the sweep"),
    );
  }
}
