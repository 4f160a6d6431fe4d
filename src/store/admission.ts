import { and, eq, inArray } from "drizzle-orm";
import { FAMILIES } from "../core/families";
import { conversionOf, type JobOrder } from "../core/records";
import type { Admission, Charge, Refusal } from "../core/store";
import { DAY_MS } from "../core/units";
import { workClassOf } from "../core/work-class";
import { accountWithId } from "./accounts";
import { isWaiting, markQueued } from "./batches";
import { addToCounter, readCounter, UNFINISHED_JOBS, usageOf } from "./counters";
import type { Db, JobRow, Transaction } from "./database";
import { findIdempotencyRecord, insertIdempotencyRecords } from "./idempotency";
import { addJobFiles } from "./job-files";
import { inBatches, inserter, placeholder, prepared } from "./queries";
import { takeStoredTokens, waitForStoredTokens } from "./rates";
import { joinShare } from "./shares";

const insertJobs = inserter("jobs");

const dailyCountOf = prepared((db, { dailyCounts }) =>
  db
    .select()
    .from(dailyCounts)
    .where(eq(dailyCounts.accountId, placeholder("accountId"))),
);

const saveDailyCount = prepared((db, { dailyCounts }) => {
  const state = { day: placeholder("day"), conversions: placeholder("conversions") };
  return db
    .insert(dailyCounts)
    .values({ accountId: placeholder("accountId"), ...state })
    .onConflictDoUpdate({ target: dailyCounts.accountId, set: state });
});

const idOfFile = prepared((db, { files }) =>
  db
    .select({ id: files.id })
    .from(files)
    .where(eq(files.id, placeholder("id"))),
);

async function findMissingFile(db: Db, orders: JobOrder[]): Promise<Refusal | undefined> {
  const { files } = db.tables;
  const needed = orders.flatMap(({ inputs, assets }, order) => [
    ...inputs.map(({ fileId }, position) => ({ fileId, order, role: "input" as const, position })),
    ...assets.map(({ fileId }, position) => ({ fileId, order, role: "asset" as const, position })),
  ]);
  for (const batch of inBatches(needed)) {
    const ids = batch.map(({ fileId }) => fileId);
    const rows =
      ids.length === 1
        ? await idOfFile(db, { id: ids[0] })
        : await db.select({ id: files.id }).from(files).where(inArray(files.id, ids));
    const present = new Set(rows.map(({ id }) => id));
    const missing = batch.find(({ fileId }) => !present.has(fileId));
    if (missing) return { reason: "input_gone", order: missing.order, role: missing.role, position: missing.position };
  }
  return undefined;
}

async function countUnfinished(db: Db, accountId: string): Promise<number> {
  const { shares } = db.tables;
  // Naming the families lets the query use the primary key.
  const isTheirs = and(inArray(shares.family, [...FAMILIES]), eq(shares.accountId, accountId));
  const theirs = await db.select({ unfinished: shares.unfinished }).from(shares).where(isTheirs);
  return theirs.reduce((sum, { unfinished }) => sum + unfinished, 0);
}

async function queueHasRoom(db: Db, charge: Charge, jobs: number): Promise<boolean> {
  const { accountId, queueLimit, queueReserve = 0 } = charge;
  if ((await readCounter(db, UNFINISHED_JOBS)) + jobs <= queueLimit) return true;
  return (await countUnfinished(db, accountId)) + jobs <= Math.min(queueReserve, queueLimit);
}

/** The count of any other day is void, so a clock that is set back leaves none in the way. */
async function dailyCountAfter(db: Db, charge: Charge): Promise<{ day: number; conversions: number }> {
  const day = Math.floor(charge.now / DAY_MS);
  const [counted] = await dailyCountOf(db, { accountId: charge.accountId });
  return { day, conversions: (counted?.day === day ? counted.conversions : 0) + charge.cost };
}

export async function findLimitReached(db: Db, charge: Charge, jobs: number): Promise<Refusal | undefined> {
  const { accountId, cost, rate, accountRate, storedBytesLimit, dailyLimit, now } = charge;
  const { storedBytes } = await usageOf(db, accountId);
  if (storedBytesLimit > 0 && storedBytes > storedBytesLimit) return { reason: "stored_bytes" };
  if (dailyLimit > 0 && (await dailyCountAfter(db, charge)).conversions > dailyLimit) return { reason: "daily" };
  if (!(await queueHasRoom(db, charge, jobs))) return { reason: "queue_full" };

  const ownWait = await waitForStoredTokens(db, rate, cost, now);
  const accountWait = accountRate ? await waitForStoredTokens(db, accountRate, cost, now) : 0;
  if (accountWait > ownWait) return { reason: "account_rate", retryAfterSeconds: accountWait };
  return ownWait > 0 ? { reason: "rate", retryAfterSeconds: ownWait } : undefined;
}

/** Nothing is written until the last check has passed, so a request that is refused for any reason costs nothing. */
async function chargeLimits(db: Db, admission: Admission): Promise<Refusal | undefined> {
  const { accountId, orders, cost, rate, accountRate, now } = admission;
  const refusal = await findLimitReached(db, admission, orders.length);
  if (refusal) return refusal;

  await takeStoredTokens(db, rate, cost, now);
  if (accountRate) await takeStoredTokens(db, accountRate, cost, now);
  await saveDailyCount(db, { accountId, ...(await dailyCountAfter(db, admission)) });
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
  const { orders, idempotencyRecord, batchItem, now } = admission;
  if (idempotencyRecord && (await findIdempotencyRecord(db, idempotencyRecord))) return { reason: "repeat" };
  if (batchItem && !(await isWaiting(db, batchItem))) return { reason: "repeat" };
  // A request that began before its account was disabled may come after the account's jobs were cancelled.
  const [account] = await accountWithId(db, { id: admission.accountId });
  if (account?.disabled) return { reason: "disabled" };
  const refusal = (await findMissingFile(db, orders)) ?? (await chargeLimits(db, admission));
  if (refusal) return refusal;
  if (idempotencyRecord) await insertIdempotencyRecords(db, [idempotencyRecord]);
  for (const order of orders) await addJob(tx, order, now);
  if (batchItem && orders[0]) await markQueued(db, batchItem, orders[0].id);
  return undefined;
}
