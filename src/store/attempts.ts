import { and, eq, gt, inArray, sql } from "drizzle-orm";
import { crashBackoffMs, MAX_ATTEMPTS } from "../core/retries";
import type { Attempt, AttemptStore, Release } from "../core/store";
import { DAY_MS } from "../core/units";
import { addAudit } from "./audit";
import { type Database, type Db, inBatches, insertAll, prepared, slot, type Transaction } from "./database";
import { endJob } from "./ending";
import { addFiles, dropFile } from "./files";
import { addJobFiles, type JobRow } from "./job-files";
import { jobs, pendingDeletions } from "./schema";

/** Longer than any write to storage takes. */
const STAGING_MS = DAY_MS;

export const isRunning = sql`${jobs.status} in ('scanning', 'processing')`;

/** What a claim changes. */
export const CLAIMED = {
  status: "processing" as const,
  attempts: sql`${jobs.attempts} + 1`,
  claim: sql`${jobs.claim} + 1`,
  startedAt: slot("now"),
};

const isCurrent = and(eq(jobs.id, slot("id")), eq(jobs.claim, slot("claim")), isRunning);

const currentAttempt = prepared((db) => db.select({ id: jobs.id }).from(jobs).where(isCurrent));

const reportRow = prepared((db) =>
  db
    .update(jobs)
    .set({ status: slot("status"), progress: slot("progress") })
    .where(isCurrent)
    .returning({ id: jobs.id }),
);

const releaseRow = prepared((db) =>
  db
    .update(jobs)
    .set({
      status: "queued",
      progress: 0,
      runAt: slot("runAt"),
      outageSince: slot("outageSince"),
      attempts: sql`${jobs.attempts} - ${slot("refund")}`,
    })
    .where(isCurrent)
    .returning(),
);

/** Takes objects off the list of pending deletions. One that is already due may be gone, so it cannot be adopted. */
async function adoptStaged(db: Db, storageKeys: string[], now: number): Promise<void> {
  for (const batch of inBatches(storageKeys)) {
    const adopted = await db
      .delete(pendingDeletions)
      .where(and(inArray(pendingDeletions.storageKey, batch), gt(pendingDeletions.removeAt, now)))
      .returning({ storageKey: pendingDeletions.storageKey });
    if (adopted.length < batch.length) throw new Error("An output was given up for lost before the job was complete.");
  }
}

async function release(tx: Transaction, { id, claim }: Attempt, again: Release): Promise<boolean> {
  const { runAt, outageSince, counts } = again;
  const released = await releaseRow(tx.db).get({ id, claim, runAt, outageSince, refund: counts ? 0 : 1 });
  if (released) tx.dispatch(released);
  return released !== undefined;
}

/** For a job whose worker died with it. */
export async function settleCrashed(tx: Transaction, job: JobRow, now: number): Promise<void> {
  if (job.attempts < MAX_ATTEMPTS) {
    await release(tx, job, { runAt: now + crashBackoffMs(job.attempts), counts: true, outageSince: null });
    return;
  }
  const message = `The server stopped unexpectedly during the last of ${MAX_ATTEMPTS} attempts.`;
  await endJob(tx, job.id, { status: "failed", failure: { code: "engine_failed", message } }, now);
}

export function attemptStore(database: Database): AttemptStore {
  return {
    report: ({ id, claim }, status, progress) =>
      database.writeLightly(async ({ db }) => (await reportRow(db).get({ id, claim, status, progress })) !== undefined),

    stage(storageKeys, now) {
      const rows = storageKeys.map((storageKey) => ({ storageKey, uploadToken: null, removeAt: now + STAGING_MS }));
      return database.writeLightly(({ db }) => insertAll(db, pendingDeletions, rows));
    },

    complete: ({ id, claim }, outputs, warnings) =>
      database.write(async (tx) => {
        if (!(await currentAttempt(tx.db).get({ id, claim }))) return false;
        const now = Date.now();
        const storageKeys = outputs.map((output) => output.storageKey);
        const entries = outputs.map((output) => ({ fileId: output.id, name: output.name, mime: output.mime }));
        await adoptStaged(tx.db, storageKeys, now);
        await addFiles(tx.db, outputs);
        await addJobFiles(tx.db, id, "output", entries);
        return endJob(tx, id, { status: "completed", warnings }, now);
      }),

    fail: ({ id, claim }, failure, now) =>
      database.write(
        async (tx) =>
          (await currentAttempt(tx.db).get({ id, claim })) !== undefined &&
          endJob(tx, id, { status: "failed", failure }, now),
      ),

    quarantine: (job, fileId, failure, entry) =>
      database.write(async (tx) => {
        await endJob(tx, job.id, { status: "failed", failure }, entry.at);
        await addAudit(tx.db, entry);
        return fileId === undefined ? undefined : dropFile(tx, fileId, entry.at);
      }),

    release: (attempt, again) => database.writeLightly((tx) => release(tx, attempt, again)),
  };
}
