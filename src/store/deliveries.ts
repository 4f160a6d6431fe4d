import { and, desc, eq, inArray, isNotNull, lte } from "drizzle-orm";
import { newId } from "../core/ids";
import { hasEnded } from "../core/records";
import type { DeliveryStore } from "../core/store";
import { bulkEvent, endEvent, type WebhookEvent } from "../core/webhooks";
import { type Database, inserter, type Transaction } from "./database";
import { type JobRow, withFiles } from "./job-files";
import { equalIfGiven, pastCursor } from "./pages";
import { deliveries, jobs } from "./schema";

const insertDelivery = inserter(deliveries);

/** Runs in the transaction that ends the conversion, so there is never an ending without its webhook. */
export async function queueWebhooks(tx: Transaction, ended: JobRow, now: number): Promise<void> {
  async function queue(url: string, subjectId: string, { type, data }: WebhookEvent): Promise<void> {
    const payload = JSON.stringify({ type, timestamp: new Date(now).toISOString(), data });
    const pending = { status: "pending" as const, attempts: [], nextAt: now, createdAt: now };
    await insertDelivery(tx.db, {
      id: newId(),
      accountId: ended.accountId,
      subjectId,
      url,
      event: type,
      payload,
      ...pending,
    });
    tx.notify("delivery", "");
  }

  if (ended.webhookUrl) {
    const found = await withFiles(tx.db, ended);
    if (found) await queue(ended.webhookUrl, ended.id, endEvent(found));
  }
  if (!ended.bulkId || !ended.bulkWebhookUrl) return;
  const items = await tx.db.select({ status: jobs.status }).from(jobs).where(eq(jobs.bulkId, ended.bulkId));
  const statuses = items.map(({ status }) => status);
  if (statuses.every(hasEnded)) await queue(ended.bulkWebhookUrl, ended.bulkId, bulkEvent(ended.bulkId, statuses));
}

export function deliveryStore(database: Database): DeliveryStore {
  const { reader } = database;
  return {
    async nextAt() {
      const pending = reader.select({ at: deliveries.nextAt }).from(deliveries).where(isNotNull(deliveries.nextAt));
      return (await pending.orderBy(deliveries.nextAt).limit(1).get())?.at ?? undefined;
    },

    lease: (now, until, count) =>
      database.writeLightly(({ db }) => {
        const due = db.select({ id: deliveries.id }).from(deliveries).where(lte(deliveries.nextAt, now));
        const chosen = inArray(deliveries.id, due.orderBy(deliveries.nextAt).limit(count));
        return db.update(deliveries).set({ nextAt: until }).where(chosen).returning().all();
      }),

    record: ({ id, status, attempts, nextAt }) =>
      database.writeLightly(async ({ db }) => {
        await db
          .update(deliveries)
          .set({ status, attempts, nextAt })
          .where(and(eq(deliveries.id, id), eq(deliveries.status, "pending")));
      }),

    list: (filter) =>
      reader
        .select()
        .from(deliveries)
        .where(
          and(
            eq(deliveries.accountId, filter.accountId),
            equalIfGiven(deliveries.subjectId, filter.subjectId),
            equalIfGiven(deliveries.status, filter.status),
            pastCursor(deliveries.id, filter),
          ),
        )
        .orderBy(desc(deliveries.id))
        .limit(filter.limit)
        .all(),

    onQueued: (listener) => database.listen("delivery", listener),
  };
}
