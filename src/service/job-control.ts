import { ConvertdError } from "../core/errors";
import { parseId } from "../core/ids";
import { hasEnded, type Job, type JobKind, type JobWithOutputs } from "../core/records";
import { SECOND_MS } from "../core/units";
import type { Caller, Context } from "./context";

/** In a cluster a notice can be missed, so a waiter also looks for itself now and then. */
const LOOK_AGAIN_MS = 5 * SECOND_MS;

/** The routes for conversions know only what was made as a conversion, and those for jobs only what was made as a job. */
export async function ownJob({ store }: Context, caller: Caller, id: string, kind: JobKind): Promise<JobWithOutputs> {
  const parsed = parseId(id);
  const found = parsed && (await store.jobs.get(parsed));
  if (found && found.job.accountId === caller.account.id && found.job.kind === kind) return found;
  throw new ConvertdError("not_found", `There is no such ${kind}.`);
}

/** Returns the job as soon as it has ended, or as it stands when the time is up or a signal aborts. */
export async function waitForEnd(
  context: Context,
  caller: Caller,
  id: string,
  kind: JobKind,
  seconds: number,
  signals: AbortSignal[],
): Promise<JobWithOutputs> {
  const deadline = Date.now() + seconds * SECOND_MS;
  const wanted = parseId(id);
  let notice = Promise.withResolvers<void>();
  const wake = (): void => notice.resolve();
  const stopListening = context.store.jobs.onEnded((ended) => ended === wanted && wake());
  // Not AbortSignal.any: a signal that lives as long as the server would keep a record of every wait.
  for (const signal of signals) signal.addEventListener("abort", wake);
  try {
    for (;;) {
      notice = Promise.withResolvers();
      const found = await ownJob(context, caller, id, kind);
      if (hasEnded(found.job.status) || signals.some(({ aborted }) => aborted) || Date.now() >= deadline) return found;
      const timer = setTimeout(wake, Math.min(LOOK_AGAIN_MS, deadline - Date.now()));
      await notice.promise;
      clearTimeout(timer);
    }
  } finally {
    stopListening();
    for (const signal of signals) signal.removeEventListener("abort", wake);
  }
}

/** Cancelling twice is no error. */
export async function cancelJob(context: Context, caller: Caller, id: string, kind: JobKind): Promise<JobWithOutputs> {
  const { job } = await ownJob(context, caller, id, kind);
  await context.store.jobs.cancel(job.id, Date.now());
  const found = await ownJob(context, caller, id, kind);
  const { status } = found.job;
  if (status === "cancelled") return found;
  throw new ConvertdError("wrong_state", `The ${kind} cannot be cancelled, because it has ${status}.`);
}

export function requireRetriable({ kind, status }: Job): void {
  if (status === "failed" || status === "cancelled") return;
  throw new ConvertdError(
    "wrong_state",
    `Only a failed or cancelled ${kind} can be retried, and this one is ${status}.`,
  );
}
