import { and, eq, inArray, lte, sql } from "drizzle-orm";
import { nextDelivery } from "../core/callbacks";
import type { DeliveryStore, PendingDeletion } from "../core/store";
import type { Delivery } from "../core/webhooks";
import type { Database, Transaction } from "./database";
import { eraseJob } from "./erasing";
import { dropFile } from "./files";
import { findRows, type Key, newestWith } from "./paging";
import { equalIfGiven, prepared } from "./queries";
import { queueDelivery } from "./queue-webhooks";

/** Steps through the index from one lane to the next. A `group by` would read every pending delivery. */
const LANE_NAMES = sql`(
  with recursive found (lane) as (
    select min(lane) from deliveries where next_at is not null
    union all
    select (select min(lane) from deliveries where next_at is not null and lane > found.lane)
    from found where found.lane is not null
  )
  select lane from found where lane is not null
) as lanes`;

const pendingLanes = prepared((db) =>
  db
    .select({
      lane: sql<string>`lanes.lane`,
      nextAt:
        sql<number>`(select min(next_at) from deliveries where next_at is not null and lane = lanes.lane)`.mapWith(
          Number,
        ),
    })
    .from(LANE_NAMES),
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
    lanes: () => database.read((db) => pendingLanes(db, {})),

    lease: (now, until, shares) =>
      database.writeWithoutFlush(async ({ db }) => {
        const { deliveries } = db.tables;
        const leased: (typeof deliveries.$inferSelect)[] = [];
        for (const { lane, count } of shares) {
          const due = db
            .select({ id: deliveries.id })
            .from(deliveries)
            .where(and(eq(deliveries.lane, lane), lte(deliveries.nextAt, now)))
            .orderBy(deliveries.nextAt)
            .limit(count);
          leased.push(
            ...(await db.update(deliveries).set({ nextAt: until }).where(inArray(deliveries.id, due)).returning()),
          );
        }
        return leased;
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
      database.read(async (db) => {
        const { deliveries } = db.tables;
        const { accountId, subjectId, status } = filter;
        const matches = and(
          eq(deliveries.accountId, accountId),
          equalIfGiven(deliveries.subjectId, subjectId),
          equalIfGiven(deliveries.status, status),
        );
        const owner: Key = [deliveries.accountId, accountId];
        const candidates =
          subjectId === undefined
            ? newestWith(deliveries.id, status === undefined ? [owner] : [owner, [deliveries.status, status]])
            : newestWith(deliveries.id, [[deliveries.subjectId, subjectId]]);
        return findRows(db, deliveries, { id: deliveries.id, candidates, matches }, filter);
      }),

    onQueued: (listener) => database.listen("delivery", listener),
  };
}
