import { eq, inArray } from "drizzle-orm";
import { conversionOf, type JobOrder } from "../core/records";
import type { Admission, Refusal } from "../core/store";
import { DAY_MS } from "../core/units";
import { workClassOf } from "../core/work-class";
import { addToCounter, readCounter, UNFINISHED_JOBS, usageOf } from "./counters";
import type { Db, JobRow, Transaction } from "./database";
import { findIdempotencyRecord, insertIdempotencyRecords } from "./idempotency";
import { addJobFiles } from "./job-files";
import { inBatches, inserter, placeholder, prepared } from "./queries";
import { takeStoredTokens } from "./rates";
import { joinShare } from "./shares";

const insertJobs = inserter("jobs");

const dailyCountOf = prepared((db, { dailyCounts }) =>
  db
    .select()
    .from(dailyCounts)
    .where(eq(dailyCounts.accountId, placeholder("accountId"))),
);

const saveDailyCount = prepared((db, { dailyCounts }) => {
  const count = { day: placeholder("day"), conversions: placeholder("conversions") };
  return db
    .insert(dailyCounts)
    .values({ accountId: placeholder("accountId"), ...count })
    .onConflictDoUpdate({ target: dailyCounts.accountId, set: count });
});

async function findMissingFile(db: Db, orders: JobOrder[]): Promise<Refusal | undefined> {
  const { files } = db.tables;
  const needed = orders.flatMap(({ inputs, assets }, order) => [
    ...inputs.map(({ fileId }, position) => ({ fileId, order, role: "input" as const, position })),
    ...assets.map(({ fileId }, position) => ({ fileId, order, role: "asset" as const, position })),
  ]);
  for (const batch of inBatches(needed)) {
    const ids = batch.map(({ fileId }) => fileId);
    const rows = await db.select({ id: files.id }).from(files).where(inArray(files.id, ids));
    const present = new Set(rows.map(({ id }) => id));
    const missing = batch.find(({ fileId }) => !present.has(fileId));
    if (missing) return { reason: "input_gone", order: missing.order, role: missing.role, position: missing.position };
  }
  return undefined;
}

/** Nothing is written until the last check has passed, so a request that is refused for any reason costs nothing. */
async function chargeLimits(db: Db, admission: Admission): Promise<Refusal | undefined> {
  const { accountId, orders, cost, storedBytesLimit, dailyLimit, queueLimit, now } = admission;
  const { storedBytes } = await usageOf(db, accountId);
  if (storedBytesLimit > 0 && storedBytes > storedBytesLimit) return { reason: "stored_bytes" };

  const day = Math.floor(now / DAY_MS);
  const [counted] = await dailyCountOf(db, { accountId });
  const conversions = (counted?.day === day ? counted.conversions : 0) + cost;
  if (dailyLimit > 0 && conversions > dailyLimit) return { reason: "daily" };

  if ((await readCounter(db, UNFINISHED_JOBS)) + orders.length > queueLimit) return { reason: "queue_full" };

  const retryAfterSeconds = await takeStoredTokens(db, admission.rate, cost, now);
  if (retryAfterSeconds > 0) return { reason: "rate", retryAfterSeconds };

  await saveDailyCount(db, { accountId, day, conversions });
  await addToCounter(db, UNFINISHED_JOBS, orders.length);
  return undefined;
}

async function addJob(tx: Transaction, order: JobOrder, now: number): Promise<void> {
  const { inputs, assets, ...fields } = order;
  const row: JobRow = {
    ...fields,
    target: order.kind === "conversion" ? conversionOf(order).target : null,
    workClass: workClassOf(order.estimateMs),
    callback: order.callback ?? null,
    needs: order.needs ?? [],
    runAt: 0,
    status: "queued",
    progress: 0,
    attempts: 0,
    claim: 0,
    errorCode: null,
    errorMessage: null,
    warnings: order.warnings ?? [],
    outageSince: null,
    queuedAt: now,
    startedAt: null,
    completedAt: null,
  };
  await insertJobs(tx.db, [row]);
  await addJobFiles(tx.db, order.id, "input", inputs);
  await addJobFiles(tx.db, order.id, "asset", assets);
  await joinShare(tx.db, order);
  tx.notify("queued", order.family);
}

export async function admitJobs(tx: Transaction, admission: Admission): Promise<Refusal | undefined> {
  const { db } = tx;
  const { orders, idempotencyRecord, now } = admission;
  if (idempotencyRecord && (await findIdempotencyRecord(db, idempotencyRecord))) return { reason: "repeat" };
  const refusal = (await findMissingFile(db, orders)) ?? (await chargeLimits(db, admission));
  if (refusal) return refusal;
  if (idempotencyRecord) await insertIdempotencyRecords(db, [idempotencyRecord]);
  for (const order of orders) await addJob(tx, order, now);
  return undefined;
}
