import { and, desc, eq, isNull, sql } from "drizzle-orm";
import type { ConversionOrder } from "../core/records";
import type { Admission, ConversionStore, Refusal } from "../core/store";
import { DAY_MS } from "../core/units";
import { addTo, readCounter, UNFINISHED } from "./counters";
import { type Database, type Db, inserter, prepared, slot, type Transaction } from "./database";
import { endConversion } from "./ending";
import { findFile } from "./files";
import { isQueued, nextTurn } from "./line";
import { containsIfGiven, equalIfGiven, pastCursor } from "./pages";
import { takeStoredTokens } from "./rates";
import { findReceipt, insertReceipt } from "./receipts";
import { conversions, dailyCounts, files } from "./schema";
import { usageOf } from "./usage";

const insertConversion = inserter(conversions);

const withOutputs = (db: Db) =>
  db
    .select({ conversion: conversions, output: files })
    .from(conversions)
    .leftJoin(files, eq(files.id, conversions.outputFileId));

const conversionWithOutput = prepared((db) => withOutputs(db).where(eq(conversions.id, slot("id"))));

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

/** Tokens are taken last, so a request that is refused for any reason costs none. */
async function charge(db: Db, admission: Admission): Promise<Refusal | undefined> {
  const { accountId, orders, now } = admission;
  if (admission.receipt && (await findReceipt(db, admission.receipt))) return { reason: "repeat" };
  for (const [index, order] of orders.entries()) {
    if (!(await findFile(db, order.inputFileId))) return { reason: "input_gone", index };
  }
  const { storedBytes } = await usageOf(db, accountId);
  if (admission.storedBytesLimit > 0 && storedBytes > admission.storedBytesLimit) return { reason: "stored_bytes" };
  const day = Math.floor(now / DAY_MS);
  const counted = await dailyCountOf(db).get({ accountId });
  const today = (counted?.day === day ? counted.conversions : 0) + orders.length;
  if (admission.dailyLimit > 0 && today > admission.dailyLimit) return { reason: "daily" };
  if ((await readCounter(db, UNFINISHED)) + orders.length > admission.queueLimit) return { reason: "queue_full" };
  const retryAfterSeconds = await takeStoredTokens(db, admission.rate, orders.length, now);
  if (retryAfterSeconds > 0) return { reason: "rate", retryAfterSeconds };
  await saveDailyCount(db).run({ accountId, day, conversions: today });
  await addTo(db, UNFINISHED, orders.length);
  if (admission.receipt) await insertReceipt(db, admission.receipt);
  return undefined;
}

async function enqueue(tx: Transaction, order: ConversionOrder, now: number): Promise<void> {
  const place = { ...order, turn: await nextTurn(tx.db, order, now), runAt: 0, claim: 0 };
  await insertConversion(tx.db, {
    ...place,
    status: "queued",
    progress: 0,
    attempts: 0,
    errorCode: null,
    errorMessage: null,
    warnings: [],
    outputFileId: null,
    outageSince: null,
    queuedAt: now,
    startedAt: null,
    completedAt: null,
  });
  tx.dispatch(place);
}

export function conversionStore(database: Database): ConversionStore {
  return {
    admit: (admission) =>
      database.write(async (tx) => {
        const refusal = await charge(tx.db, admission);
        if (!refusal) for (const order of admission.orders) await enqueue(tx, order, admission.now);
        return refusal;
      }),

    get: (id) => conversionWithOutput(database.reader).get({ id }),

    list: (filter) =>
      withOutputs(database.reader)
        .where(
          and(
            eq(conversions.accountId, filter.accountId),
            ...(["status", "family", "target", "inputFileId", "bulkId"] as const).map((name) =>
              equalIfGiven(conversions[name], filter[name]),
            ),
            containsIfGiven(conversions.inputName, filter.name),
            pastCursor(conversions.id, filter),
          ),
        )
        .orderBy(desc(conversions.id))
        .limit(filter.limit)
        .all(),

    ofBulk: (bulkId) =>
      withOutputs(database.reader).where(eq(conversions.bulkId, bulkId)).orderBy(conversions.id).all(),

    cancel: (id, now) => database.write(async (tx) => void (await endConversion(tx, id, { status: "cancelled" }, now))),

    load: () =>
      database.reader
        .select({
          family: conversions.family,
          queued: sql`count(*) filter (where ${isQueued})`.mapWith(Number),
          running: sql`count(*) filter (where not ${isQueued})`.mapWith(Number),
          oldestQueuedAt: sql<number | null>`min(${conversions.queuedAt}) filter (where ${isQueued})`,
        })
        .from(conversions)
        .where(isNull(conversions.completedAt))
        .groupBy(conversions.family)
        .all(),

    onEnded: (listener) => database.listen("ended", listener),
  };
}
