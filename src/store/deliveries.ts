import { and, desc, eq, inArray, isNotNull, lte } from "drizzle-orm";
import { nextDelivery } from "../core/callbacks";
import type { DeliveryStore, PendingDeletion } from "../core/store";
import type { Delivery } from "../core/webhooks";
import type { Database, Transaction } from "./database";
import { eraseJob } from "./erasing";
import { dropFile } from "./files";
import { equalIfGiven, fixedLimit, pastCursor, prepared } from "./queries";
import { queueDelivery } from "./queue-webhooks";

const firstDue = prepared((db, { deliveries }) =>
  db
    .select({ at: deliveries.nextAt })
    .from(deliveries)
    .where(isNotNull(deliveries.nextAt))
    .orderBy(deliveries.nextAt)
    .limit(fixedLimit(1)),
);

/** Drops the inputs, assets and outputs of a job. */
async function dropFilesOfJob(tx: Transaction, jobId: string, now: number): Promise<PendingDeletion[]> {
  const { jobFiles } = tx.db.tables;
  const entries = await tx.db.select({ fileId: jobFiles.fileId }).from(jobFiles).where(eq(jobFiles.jobId, jobId));
  const deletions: PendingDeletion[] = [];
  for (const { fileId } of entries) {
    const deletion = await dropFile(tx, fileId, now);
    if (deletion) deletions.push(deletion);
  }
  return deletions;
}

/** A second server may have sent the same stage. Only the one that deletes its row goes on. */
async function endStage(tx: Transaction, delivery: Delivery): Promise<PendingDeletion[]> {
  const { deliveries } = tx.db.tables;
  const deleted = await tx.db.delete(deliveries).where(eq(deliveries.id, delivery.id)).returning({ id: deliveries.id });
  if (deleted.length === 0) return [];
  const now = Date.now();
  const deletions = await dropFilesOfJob(tx, delivery.subjectId, now);
  const next = nextDelivery(delivery, now);
  if (next) await queueDelivery(tx, next);
  else await eraseJob(tx, delivery.subjectId, now);
  return deletions;
}

async function recordAttempt(tx: Transaction, delivery: Delivery): Promise<PendingDeletion[]> {
  const { deliveries } = tx.db.tables;
  const { id, status, attempts, nextAt, callback } = delivery;
  if (callback && status !== "pending") return endStage(tx, delivery);
  await tx.db
    .update(deliveries)
    .set({ status, attempts, nextAt })
    .where(and(eq(deliveries.id, id), eq(deliveries.status, "pending")));
  return [];
}

export function deliveryStore(database: Database): DeliveryStore {
  return {
    nextAt: () =>
      database.read(async (db) => {
        const [first] = await firstDue(db, {});
        return first?.at ?? undefined;
      }),

    lease: (now, until, count) =>
      database.writeWithoutFlush(({ db }) => {
        const { deliveries } = db.tables;
        const due = db
          .select({ id: deliveries.id })
          .from(deliveries)
          .where(lte(deliveries.nextAt, now))
          .orderBy(deliveries.nextAt)
          .limit(count);
        return db.update(deliveries).set({ nextAt: until }).where(inArray(deliveries.id, due)).returning();
      }),

    extendLease: ({ id, attempts }, until) =>
      database.writeWithoutFlush(async ({ db }) => {
        const { deliveries } = db.tables;
        await db
          .update(deliveries)
          .set({ nextAt: until })
          .where(and(eq(deliveries.id, id), eq(deliveries.attempts, attempts)));
      }),

    // If a power cut brought back a callback whose objects had been deleted, its client would be sent a false error.
    record: (delivery) =>
      delivery.callback
        ? database.write((tx) => recordAttempt(tx, delivery))
        : database.writeWithoutFlush((tx) => recordAttempt(tx, delivery)),

    list: (filter) =>
      database.read((db) => {
        const { deliveries } = db.tables;
        const matches = and(
          eq(deliveries.accountId, filter.accountId),
          equalIfGiven(deliveries.subjectId, filter.subjectId),
          equalIfGiven(deliveries.status, filter.status),
          pastCursor(deliveries.id, filter),
        );
        return db.select().from(deliveries).where(matches).orderBy(desc(deliveries.id)).limit(filter.limit);
      }),

    onQueued: (listener) => database.listen("delivery", listener),
  };
}
