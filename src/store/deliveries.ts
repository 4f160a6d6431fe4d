import { and, desc, eq, inArray, isNotNull, lte } from "drizzle-orm";
import { newId } from "../core/ids";
import { hasEnded } from "../core/records";
import type { DeliveryStore } from "../core/store";
import { bulkEvent, endEvent, type WebhookEvent } from "../core/webhooks";
import type { Database, JobRow, Transaction } from "./database";
import { withFiles } from "./job-files";
import { equalIfGiven, fixedLimit, inserter, pastCursor, prepared } from "./queries";

const insertDeliveries = inserter("deliveries");

const firstDue = prepared((db, { deliveries }) =>
  db
    .select({ at: deliveries.nextAt })
    .from(deliveries)
    .where(isNotNull(deliveries.nextAt))
    .orderBy(deliveries.nextAt)
    .limit(fixedLimit(1)),
);

/** Runs in the transaction that ends the job, so there is never an ending without its webhook. */
export async function queueWebhooks(tx: Transaction, ended: JobRow, now: number): Promise<void> {
  const { db } = tx;
  async function queue(url: string, subjectId: string, { type, data }: WebhookEvent): Promise<void> {
    await insertDeliveries(db, [
      {
        id: newId(),
        accountId: ended.accountId,
        subjectId,
        url,
        event: type,
        payload: JSON.stringify({ type, timestamp: new Date(now).toISOString(), data }),
        status: "pending",
        attempts: [],
        nextAt: now,
        createdAt: now,
      },
    ]);
    tx.notify("delivery", "");
  }

  if (ended.webhookUrl) {
    const found = await withFiles(db, ended);
    if (found) await queue(ended.webhookUrl, ended.id, endEvent(found));
  }
  if (ended.bulkId && ended.bulkWebhookUrl) {
    const { jobs } = db.tables;
    const items = await db.select({ status: jobs.status }).from(jobs).where(eq(jobs.bulkId, ended.bulkId));
    const statuses = items.map(({ status }) => status);
    if (statuses.every(hasEnded)) await queue(ended.bulkWebhookUrl, ended.bulkId, bulkEvent(ended.bulkId, statuses));
  }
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

    record: ({ id, status, attempts, nextAt }) =>
      database.writeWithoutFlush(async ({ db }) => {
        const { deliveries } = db.tables;
        await db
          .update(deliveries)
          .set({ status, attempts, nextAt })
          .where(and(eq(deliveries.id, id), eq(deliveries.status, "pending")));
      }),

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
