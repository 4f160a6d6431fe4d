import { and, eq, type SQL, sql } from "drizzle-orm";
import { crashBackoffMs, MAX_ATTEMPTS } from "../core/retries";
import type { Attempt, AttemptStore, Release } from "../core/store";
import { addAudit } from "./audit";
import type { Database, Db, JobRow, Tables, Transaction } from "./database";
import { endJob } from "./ending";
import { addFiles, dropFile } from "./files";
import { addJobFiles } from "./job-files";
import { adoptStagedObjects, stageObjects } from "./pending-deletions";
import { placeholder, prepared } from "./queries";

export function isRunning(jobs: Tables["jobs"]): SQL {
  return sql`${jobs.status} in ('scanning', 'processing')`;
}

function matchesAttempt(jobs: Tables["jobs"]): SQL | undefined {
  return and(eq(jobs.id, placeholder("id")), eq(jobs.claim, placeholder("claim")), isRunning(jobs));
}

const rowOfAttempt = prepared((db, { jobs }) => db.select({ id: jobs.id }).from(jobs).where(matchesAttempt(jobs)));

const reportRow = prepared((db, { jobs }) =>
  db
    .update(jobs)
    .set({ status: placeholder("status"), progress: placeholder("progress") })
    .where(matchesAttempt(jobs))
    .returning({ id: jobs.id }),
);

const releaseRow = prepared((db, { jobs }) =>
  db
    .update(jobs)
    .set({
      status: "queued",
      progress: 0,
      runAt: placeholder("runAt"),
      outageSince: placeholder("outageSince"),
      attempts: sql`${jobs.attempts} - ${placeholder("refund")}`,
    })
    .where(matchesAttempt(jobs))
    .returning(),
);

export async function isCurrentAttempt(db: Db, { id, claim }: Attempt): Promise<boolean> {
  const rows = await rowOfAttempt(db, { id, claim });
  return rows.length > 0;
}

async function releaseJob(tx: Transaction, { id, claim }: Attempt, again: Release): Promise<boolean> {
  const { runAt, outageSince, counts } = again;
  const [released] = await releaseRow(tx.db, { id, claim, runAt, outageSince, refund: counts ? 0 : 1 });
  if (released) tx.notify("queued", released.family);
  return released !== undefined;
}

/** Queues a job again whose worker died while running it, or fails it if that was its last attempt. */
export async function settleCrashed(tx: Transaction, job: JobRow, now: number): Promise<void> {
  if (job.attempts < MAX_ATTEMPTS) {
    await releaseJob(tx, job, { runAt: now + crashBackoffMs(job.attempts), counts: true, outageSince: null });
    return;
  }
  const message = `The server stopped unexpectedly during the last of ${MAX_ATTEMPTS} attempts.`;
  await endJob(tx, job.id, { status: "failed", failure: { code: "engine_failed", message } }, now);
}

export function attemptStore(database: Database): AttemptStore {
  return {
    report: ({ id, claim }, status, progress) =>
      database.writeWithoutFlush(async ({ db }) => {
        const changed = await reportRow(db, { id, claim, status, progress });
        return changed.length > 0;
      }),

    stage: (storageKeys, now, writer) =>
      database.writeWithoutFlush(({ db }) => stageObjects(db, storageKeys, now, writer)),

    complete: (attempt, outputs, warnings) =>
      database.write(async (tx) => {
        if (!(await isCurrentAttempt(tx.db, attempt))) return false;
        const now = Date.now();
        const storageKeys = outputs.map((output) => output.storageKey);
        const entries = outputs.map((output) => ({ fileId: output.id, name: output.name, mime: output.mime }));
        await adoptStagedObjects(tx.db, storageKeys, now);
        await addFiles(tx.db, outputs);
        await addJobFiles(tx.db, attempt.id, "output", entries);
        return endJob(tx, attempt.id, { status: "completed", warnings }, now);
      }),

    fail: (attempt, failure, now) =>
      database.write(async (tx) => {
        if (!(await isCurrentAttempt(tx.db, attempt))) return false;
        return endJob(tx, attempt.id, { status: "failed", failure }, now);
      }),

    // The file is infected whichever attempt found it so, and the claim is not checked.
    quarantine: (job, fileId, failure, entry) =>
      database.write(async (tx) => {
        await endJob(tx, job.id, { status: "failed", failure }, entry.at);
        await addAudit(tx.db, entry);
        return fileId === undefined ? undefined : dropFile(tx, fileId, entry.at);
      }),

    release: (attempt, again) => database.writeWithoutFlush((tx) => releaseJob(tx, attempt, again)),
  };
}
