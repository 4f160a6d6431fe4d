import { eq } from "drizzle-orm";
import { firstDelivery } from "../core/callbacks";
import { newId } from "../core/ids";
import { hasEnded } from "../core/records";
import { laneOf } from "../core/webhook-lanes";
import { bulkEvent, type Delivery, endEvent, type WebhookEvent } from "../core/webhooks";
import type { JobRow, Transaction } from "./database";
import { withFiles } from "./job-files";
import { inserter } from "./queries";

const insertDeliveries = inserter("deliveries");

export async function queueDelivery(tx: Transaction, delivery: Delivery): Promise<void> {
  await insertDeliveries(tx.db, [{ ...delivery, lane: laneOf(delivery) }]);
  tx.notify("delivery", "");
}

/** Moves the callback, with its secrets, from the job to its first delivery. */
async function queueCallback(tx: Transaction, ended: JobRow, now: number): Promise<void> {
  const { jobs } = tx.db.tables;
  const { id, accountId, callback, status, errorCode, errorMessage } = ended;
  const failure = { code: errorCode ?? "cancelled", message: errorMessage ?? "The job was cancelled." };
  const first = firstDelivery({ accountId, subjectId: id, callback }, status === "completed" ? null : failure, now);
  if (first) await queueDelivery(tx, first);
  await tx.db.update(jobs).set({ callback: null }).where(eq(jobs.id, id));
}

/** Runs in the transaction that ends the job, so there is never an ending without its webhook. */
export async function queueWebhooks(tx: Transaction, ended: JobRow, now: number): Promise<void> {
  const { db } = tx;
  async function queue(url: string, subjectId: string, { type, data }: WebhookEvent): Promise<void> {
    await queueDelivery(tx, {
      id: newId(),
      accountId: ended.accountId,
      subjectId,
      url,
      event: type,
      payload: JSON.stringify({ type, timestamp: new Date(now).toISOString(), data }),
      callback: null,
      status: "pending",
      attempts: [],
      nextAt: now,
      createdAt: now,
    });
  }

  if (ended.callback) await queueCallback(tx, ended, now);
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
