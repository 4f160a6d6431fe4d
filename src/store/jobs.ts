import { and, desc, eq, exists, inArray, isNull, type SQL, sql } from "drizzle-orm";
import { conversionOf, type JobOrder } from "../core/records";
import type { Admission, JobStore, Refusal } from "../core/store";
import { DAY_MS } from "../core/units";
import { addTo, readCounter, UNFINISHED } from "./counters";
import { type Database, type Db, inBatches, inserter, prepared, slot, type Transaction } from "./database";
import { endJob } from "./ending";
import { findIdempotencyRecord, insertIdempotencyRecord } from "./idempotency";
import { addJobFiles, allWithFiles, withFiles } from "./job-files";
import { containsIfGiven, equalIfGiven, pastCursor } from "./pages";
import { isQueued, nextTurn } from "./queue-order";
import { takeStoredTokens } from "./rates";
import { dailyCounts, files, jobFiles, jobs } from "./schema";
import { usageOf } from "./usage";

const insertJob = inserter(jobs);

const jobWithId = prepared((db) =>
  db
    .select()
    .from(jobs)
    .where(eq(jobs.id, slot("id"))),
);

const dailyCountOf = prepared((db) =>
  db
    .select()
    .from(dailyCounts)
    .where(eq(dailyCounts.accountId, slot("accountId"))),
);

const saveDailyCount = prepared((db) => {
  const count = { day: slot("day"), conversions: slot("conversions") };
  return db
    .insert(dailyCounts)
    .values({ accountId: slot("accountId"), ...count })
    .onConflictDoUpdate({ target: dailyCounts.accountId, set: count });
});

async function findMissingFile(db: Db, orders: JobOrder[]): Promise<Refusal | undefined> {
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

/** Tokens are taken last, so a request that is refused for any reason costs none. */
async function charge(db: Db, admission: Admission): Promise<Refusal | undefined> {
  const { accountId, orders, cost, idempotencyRecord, now } = admission;
  if (idempotencyRecord && (await findIdempotencyRecord(db, idempotencyRecord))) return { reason: "repeat" };
  const missing = await findMissingFile(db, orders);
  if (missing) return missing;
  const { storedBytes } = await usageOf(db, accountId);
  if (admission.storedBytesLimit > 0 && storedBytes > admission.storedBytesLimit) return { reason: "stored_bytes" };
  const day = Math.floor(now / DAY_MS);
  const counted = await dailyCountOf(db).get({ accountId });
  const today = (counted?.day === day ? counted.conversions : 0) + cost;
  if (admission.dailyLimit > 0 && today > admission.dailyLimit) return { reason: "daily" };
  if ((await readCounter(db, UNFINISHED)) + orders.length > admission.queueLimit) return { reason: "queue_full" };
  const retryAfterSeconds = await takeStoredTokens(db, admission.rate, cost, now);
  if (retryAfterSeconds > 0) return { reason: "rate", retryAfterSeconds };
  await saveDailyCount(db).run({ accountId, day, conversions: today });
  await addTo(db, UNFINISHED, orders.length);
  if (idempotencyRecord) await insertIdempotencyRecord(db, idempotencyRecord);
  return undefined;
}

async function enqueue(tx: Transaction, order: JobOrder, now: number): Promise<void> {
  const place = { ...order, turn: await nextTurn(tx.db, order, now), runAt: 0, claim: 0 };
  await insertJob(tx.db, {
    ...place,
    status: "queued",
    progress: 0,
    attempts: 0,
    errorCode: null,
    errorMessage: null,
    warnings: order.warnings ?? [],
    target: order.kind === "conversion" ? conversionOf(order).target : null,
    outageSince: null,
    queuedAt: now,
    startedAt: null,
    completedAt: null,
  });
  await addJobFiles(tx.db, order.id, "input", order.inputs);
  await addJobFiles(tx.db, order.id, "asset", order.assets);
  tx.dispatch(place);
}

function hasInputIfGiven(db: Db, condition: SQL | undefined): SQL | undefined {
  if (!condition) return undefined;
  const isOwnInput = and(eq(jobFiles.jobId, jobs.id), eq(jobFiles.role, "input"));
  return exists(db.select({ jobId: jobFiles.jobId }).from(jobFiles).where(and(isOwnInput, condition)));
}

export function jobStore(database: Database): JobStore {
  const { reader } = database;
  return {
    admit: (admission) =>
      database.write(async (tx) => {
        const refusal = await charge(tx.db, admission);
        if (!refusal) for (const order of admission.orders) await enqueue(tx, order, admission.now);
        return refusal;
      }),

    get: async (id) => withFiles(reader, await jobWithId(reader).get({ id })),

    async list(filter) {
      const conditions = and(
        eq(jobs.accountId, filter.accountId),
        ...(["kind", "status", "family", "target", "bulkId", "tag"] as const).map((name) =>
          equalIfGiven(jobs[name], filter[name]),
        ),
        hasInputIfGiven(reader, equalIfGiven(jobFiles.fileId, filter.inputFileId)),
        hasInputIfGiven(reader, containsIfGiven(jobFiles.name, filter.name)),
        pastCursor(jobs.id, filter),
      );
      return allWithFiles(
        reader,
        await reader.select().from(jobs).where(conditions).orderBy(desc(jobs.id)).limit(filter.limit),
      );
    },

    ofBulk: async (bulkId) =>
      allWithFiles(reader, await reader.select().from(jobs).where(eq(jobs.bulkId, bulkId)).orderBy(jobs.id)),

    cancel: (id, now) => database.write(async (tx) => void (await endJob(tx, id, { status: "cancelled" }, now))),

    load: () =>
      database.reader
        .select({
          family: jobs.family,
          queued: sql`count(*) filter (where ${isQueued})`.mapWith(Number),
          running: sql`count(*) filter (where not ${isQueued})`.mapWith(Number),
          oldestQueuedAt: sql<number | null>`min(${jobs.queuedAt}) filter (where ${isQueued})`,
        })
        .from(jobs)
        .where(isNull(jobs.completedAt))
        .groupBy(jobs.family)
        .all(),

    onEnded: (listener) => database.listen("ended", listener),
  };
}
