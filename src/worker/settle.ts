import { ACTORS } from "../core/audit";
import { deleteObject } from "../core/deletions";
import { asConvertdError, ConvertdError } from "../core/errors";
import type { Job } from "../core/records";
import { crashBackoffMs, MAX_ATTEMPTS, OUTAGE_PATIENCE_MS, outageBackoffMs } from "../core/retries";
import type { Failure, Release } from "../core/store";
import type { WorkerContext } from "./context";

export type Settlement = { release: Release } | { fail: Failure };

/** What becomes of a job whose attempt failed: a crash is retried, an outage is waited out, and the rest is final. */
export function judge(
  job: Pick<Job, "attempts" | "outageSince">,
  { code, message }: ConvertdError,
  now: number,
): Settlement {
  if (code === "storage_unavailable" || code === "scanner_unavailable") {
    const outageSince = job.outageSince ?? now;
    if (now - outageSince < OUTAGE_PATIENCE_MS) {
      return { release: { runAt: now + outageBackoffMs(now - outageSince), counts: false, outageSince } };
    }
  }
  if (code === "engine_failed" && job.attempts < MAX_ATTEMPTS) {
    return { release: { runAt: now + crashBackoffMs(job.attempts), counts: true, outageSince: null } };
  }
  if (code === "not_found") {
    const missing = "An input's bytes are missing from storage. Upload it again.";
    return { fail: { code: "storage_unavailable", message: missing } };
  }
  return { fail: { code, message } };
}

async function quarantine(context: WorkerContext, job: Job, error: ConvertdError): Promise<void> {
  const { store } = context;
  const files = [...job.inputs, ...job.assets];
  const infected = files.length === 1 ? files[0] : files[error.details.input ?? -1];
  const details = {
    account_id: job.accountId,
    file_id: infected?.fileId,
    [job.kind === "conversion" ? "conversion_id" : "job_id"]: job.id,
    name: infected?.name,
    threat: error.details.threat,
  };
  const account = (await store.accounts.get(job.accountId))?.name ?? null;
  const entry = { at: Date.now(), event: "file.quarantined", account, actor: ACTORS.scanner, details };
  await deleteObject(context, await store.attempts.quarantine(job, infected?.fileId, error, entry));
}

export async function settle(context: WorkerContext, job: Job, thrown: unknown): Promise<Settlement> {
  const { store, log } = context;
  const error =
    asConvertdError(thrown) ??
    new ConvertdError("engine_failed", "The job failed. The server's log says why.", { cause: thrown });
  const outcome = judge(job, error, Date.now());
  const fields = { job: job.id, attempt: job.attempts, code: error.code, reason: error.message, err: error.cause };
  if ("release" in outcome) {
    if (await store.attempts.release(job, outcome.release)) log.warn(fields, "Conversion will be tried again");
  } else {
    if (error.code === "malware_detected") await quarantine(context, job, error);
    else await store.attempts.fail(job, outcome.fail, Date.now());
    log.info(fields, "Conversion failed");
  }
  context.metrics.attemptEnded(job.family, "release" in outcome ? "retried" : outcome.fail.code, 0);
  return outcome;
}
