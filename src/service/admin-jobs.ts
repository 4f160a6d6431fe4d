import { ConvertdError } from "../core/errors";
import { parseId } from "../core/ids";
import type { Account, Job } from "../core/records";
import { SECOND_MS } from "../core/units";
import { auditEntry } from "./audit";
import { withdrawWaiting } from "./batch-orders";
import type { AdminContext } from "./context";

// What an admin can do with the jobs of any account, whichever way they came in.

/** How long an unfinished job has been running, or null while it waits. */
export function runningSeconds({ status, startedAt }: Job, now: number): number | null {
  if (status === "queued" || startedAt === null) return null;
  return Math.max(0, Math.floor((now - startedAt) / SECOND_MS));
}

/** Cancelling twice is no error. */
export async function cancelAnyJob(context: AdminContext, id: string): Promise<void> {
  const { jobs, accounts } = context.store;
  const job = (await jobs.get(parseId(id) ?? ""))?.job;
  const owner = job && (await accounts.get(job.accountId));
  if (!job || !owner) throw new ConvertdError("not_found", "There is no such job.");
  // The log is never erased, so it gets no file name: nothing that came through Gotenberg's port may be kept.
  if (await jobs.cancel(job.id, Date.now(), auditEntry(context, "job.cancelled", owner, { job_id: job.id }))) return;
  const status = (await jobs.get(job.id))?.job.status ?? "ended";
  if (status === "cancelled") return;
  throw new ConvertdError("wrong_state", `The job cannot be cancelled, because it has ${status}.`);
}

/** Returns how many were waiting or running. */
export async function cancelAccountJobs(context: AdminContext, account: Account): Promise<number> {
  // What the console holds back for a limit would otherwise be queued a moment later.
  const withdrawn = await withdrawWaiting(context, account.id, "An admin cancelled this.");
  const count = withdrawn + (await context.store.jobs.cancelAllOf(account.id));
  if (count > 0) await context.store.audit.add(auditEntry(context, "account.jobs_cancelled", account, { count }));
  return count;
}
