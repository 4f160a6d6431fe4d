import { and, eq, gt, gte, inArray, isNotNull, isNull, lte, ne, notExists, notInArray } from "drizzle-orm";
import { FILE_LEASE_MS } from "../core/records";
import type { RetentionStore } from "../core/store";
import { DAY_MS, SECOND_MS } from "../core/units";
import { isRunning } from "./attempts";
import type { Database, Db, Transaction } from "./database";
import { uncountEndings } from "./ending-counts";
import { eraseTransientJobOf } from "./erasing";
import { dropFile } from "./files";
import { jobsHolding } from "./job-files";
import { indexNames } from "./names/indexing";
import { placeholder, prepared } from "./queries";
import { dropReservation } from "./uploads";

/** Small enough that requests never wait long for the write lock. */
const BATCH_ROWS = 200;

const expiredUploads = prepared((db, { reservations }) =>
  db
    .select({ id: reservations.id })
    .from(reservations)
    .where(lte(reservations.expiresAt, placeholder("now")))
    .limit(BATCH_ROWS),
);

/** The query for the jobs with a callback still to send. Their records and files are kept until then, however old. */
function jobsBeingDelivered(db: Db) {
  const { deliveries } = db.tables;
  return db
    .select({ id: deliveries.subjectId })
    .from(deliveries)
    .where(and(isNotNull(deliveries.nextAt), isNotNull(deliveries.callback)));
}

/** A transient job does not keep its files: when their lease runs out, nobody waits for it any more. */
const expiredFiles = prepared((db, { files, jobFiles, jobs }) => {
  const beingDelivered = db
    .select({ id: jobFiles.fileId })
    .from(jobFiles)
    .where(inArray(jobFiles.jobId, jobsBeingDelivered(db)));
  const isFree = and(
    notExists(jobsHolding(db, files.id, ne(jobs.kind, "transient"))),
    notInArray(files.id, beingDelivered),
  );
  return db
    .select({ id: files.id })
    .from(files)
    .where(and(lte(files.expiresAt, placeholder("now")), isFree))
    .limit(BATCH_ROWS);
});

/** The foreign key of job_files deletes each job's rows there. */
const deleteOldJobs = prepared((db, { jobs }) => {
  const old = db
    .select({ id: jobs.id })
    .from(jobs)
    .where(and(lte(jobs.completedAt, placeholder("endedBefore")), notInArray(jobs.id, jobsBeingDelivered(db))))
    .limit(BATCH_ROWS);
  return db
    .delete(jobs)
    .where(inArray(jobs.id, old))
    .returning({ status: jobs.status, errorCode: jobs.errorCode, completedAt: jobs.completedAt });
});

const dueDeletions = prepared((db, { pendingDeletions }) =>
  db
    .select()
    .from(pendingDeletions)
    .where(lte(pendingDeletions.removeAt, placeholder("now")))
    .limit(BATCH_ROWS),
);

const forgetDeletion = prepared((db, { pendingDeletions }) =>
  db.delete(pendingDeletions).where(eq(pendingDeletions.storageKey, placeholder("storageKey"))),
);

/** These rows own no object and no counter, so they need no batches. */
async function deleteStaleRows(db: Db, now: number, endedBefore: number): Promise<void> {
  const { tickets, rateBuckets, idempotencyRecords, deliveries } = db.tables;
  await db.delete(tickets).where(lte(tickets.expiresAt, now));
  await db.delete(rateBuckets).where(and(lte(rateBuckets.at, now - DAY_MS), gte(rateBuckets.tokens, 0)));
  await db.delete(idempotencyRecords).where(lte(idempotencyRecords.expiresAt, now));
  await db.delete(deliveries).where(and(lte(deliveries.createdAt, endedBefore), isNull(deliveries.nextAt)));
}

/** Time for a write that was under way when its attempt ended to reach storage. */
const LAST_WRITE_MS = 30 * SECOND_MS;

/** A worker that was killed cannot remove what it had stored. An object that is due already stays so. */
async function hastenAbandonedOutputs(db: Db, now: number): Promise<void> {
  const { jobs, pendingDeletions: staged } = db.tables;
  const writer = db
    .select({ id: jobs.id })
    .from(jobs)
    .where(and(eq(jobs.id, staged.jobId), eq(jobs.claim, staged.claim), isRunning(jobs)));
  const removeAt = now + LAST_WRITE_MS;
  await db
    .update(staged)
    .set({ removeAt, jobId: null, claim: null })
    .where(and(isNotNull(staged.jobId), gt(staged.removeAt, removeAt), notExists(writer)));
}

async function dropAbandonedFile(tx: Transaction, id: string, now: number): Promise<void> {
  await dropFile(tx, id, now);
  await eraseTransientJobOf(tx, id, now);
}

export function retentionStore(database: Database): RetentionStore {
  return {
    expire: (now, endedBefore) =>
      database.write(async (tx) => {
        const uploads = await expiredUploads(tx.db, { now });
        for (const { id } of uploads) await dropReservation(tx.db, id);
        const files = await expiredFiles(tx.db, { now });
        for (const { id } of files) await dropAbandonedFile(tx, id, now);
        const jobs = await deleteOldJobs(tx.db, { endedBefore });
        await uncountEndings(tx.db, jobs);
        await deleteStaleRows(tx.db, now, endedBefore);
        await hastenAbandonedOutputs(tx.db, now);
        return uploads.length + files.length + jobs.length;
      }),

    dropTransient: (now) =>
      database.write(async (tx) => {
        const { files, jobFiles, jobs } = tx.db.tables;
        const leased = await tx.db
          .select({ id: files.id })
          .from(files)
          .where(lte(files.expiresAt, now + FILE_LEASE_MS))
          .limit(1);
        // Jobs have no index by kind, so they are searched only if there may be something to find.
        if (leased.length === 0) return;
        const found = await tx.db
          .select({ id: files.id })
          .from(jobs)
          .innerJoin(jobFiles, eq(jobFiles.jobId, jobs.id))
          .innerJoin(files, eq(files.id, jobFiles.fileId))
          .where(eq(jobs.kind, "transient"));
        for (const { id } of found) await dropAbandonedFile(tx, id, now);
      }),

    indexNames: (now, signal) => indexNames(database, now, signal),

    dueDeletions: (now) => database.read((db) => dueDeletions(db, { now })),

    postpone: ({ storageKey }, removeAt) =>
      database.writeWithoutFlush(async ({ db }) => {
        const { pendingDeletions } = db.tables;
        await db.update(pendingDeletions).set({ removeAt }).where(eq(pendingDeletions.storageKey, storageKey));
      }),

    forget: ({ storageKey }) =>
      database.writeWithoutFlush(async ({ db }) => {
        await forgetDeletion(db, { storageKey });
      }),
  };
}
