import { and, eq, gte, inArray, isNull, lte, notExists } from "drizzle-orm";
import type { RetentionStore } from "../core/store";
import { DAY_MS } from "../core/units";
import { type Database, prepared, slot } from "./database";
import { dropFile } from "./files";
import { jobsHolding } from "./job-files";
import {
  deliveries,
  files,
  idempotencyRecords,
  jobs,
  pendingDeletions,
  rateBuckets,
  reservations,
  tickets,
} from "./schema";
import { dropReservation } from "./uploads";

/** Small enough that requests never wait long for the write lock. */
const BATCH = 200;

const expiredUploads = prepared((db) =>
  db
    .select({ id: reservations.id })
    .from(reservations)
    .where(lte(reservations.expiresAt, slot("now")))
    .limit(BATCH),
);

const expiredFiles = prepared((db) => {
  const holders = jobsHolding(db, files.id);
  return db
    .select({ id: files.id })
    .from(files)
    .where(and(lte(files.expiresAt, slot("now")), notExists(holders)))
    .limit(BATCH);
});

const deleteOldRecords = prepared((db) => {
  const old = db
    .select({ id: jobs.id })
    .from(jobs)
    .where(lte(jobs.completedAt, slot("before")))
    .limit(BATCH);
  return db.delete(jobs).where(inArray(jobs.id, old)).returning({ id: jobs.id });
});

const dueDeletions = prepared((db) =>
  db
    .select()
    .from(pendingDeletions)
    .where(lte(pendingDeletions.removeAt, slot("now")))
    .limit(BATCH),
);

const deleteDiscard = prepared((db) =>
  db.delete(pendingDeletions).where(eq(pendingDeletions.storageKey, slot("storageKey"))),
);

export function retentionStore(database: Database): RetentionStore {
  return {
    expire: (now, before) =>
      database.write(async (tx) => {
        const uploads = await expiredUploads(tx.db).all({ now });
        for (const { id } of uploads) await dropReservation(tx.db, id);
        const expired = await expiredFiles(tx.db).all({ now });
        for (const { id } of expired) await dropFile(tx, id, now);
        const records = await deleteOldRecords(tx.db).all({ before });
        await tx.db.delete(tickets).where(lte(tickets.expiresAt, now));
        await tx.db.delete(rateBuckets).where(and(lte(rateBuckets.at, now - DAY_MS), gte(rateBuckets.tokens, 0)));
        await tx.db.delete(idempotencyRecords).where(lte(idempotencyRecords.expiresAt, now));
        await tx.db.delete(deliveries).where(and(lte(deliveries.createdAt, before), isNull(deliveries.nextAt)));
        return uploads.length + expired.length + records.length;
      }),

    dueDeletions: (now) => dueDeletions(database.reader).all({ now }),

    postpone: ({ storageKey }, removeAt) =>
      database.writeLightly(async ({ db }) => {
        await db.update(pendingDeletions).set({ removeAt }).where(eq(pendingDeletions.storageKey, storageKey));
      }),

    forget: ({ storageKey }) =>
      database.writeLightly(async ({ db }) => {
        await deleteDiscard(db).run({ storageKey });
      }),
  };
}
