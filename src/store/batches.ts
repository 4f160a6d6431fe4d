import { and, count, eq, gt, inArray, isNotNull, lte, notInArray, or, type SQL, sql } from "drizzle-orm";
import type { BatchEntry, BatchStore, ItemRound } from "../core/batch";
import type { Database, Db } from "./database";
import { endJob } from "./ending";
import { allWithFiles } from "./job-files";

function ofAccount({ tables: { batchItems } }: Db, accountId: string, ids?: string[]): SQL | undefined {
  return and(eq(batchItems.accountId, accountId), ids && inArray(batchItems.id, ids));
}

function waitingIn(db: Db, accountId: string): SQL | undefined {
  return and(ofAccount(db, accountId), eq(db.tables.batchItems.stage, "waiting"));
}

function stillWaiting(db: Db, { accountId, id, round }: ItemRound): SQL | undefined {
  const { batchItems } = db.tables;
  return and(waitingIn(db, accountId), eq(batchItems.id, id), eq(batchItems.round, round));
}

export async function isWaiting(db: Db, item: ItemRound): Promise<boolean> {
  return (await db.select().from(db.tables.batchItems).where(stillWaiting(db, item))).length > 0;
}

/** Runs in the transaction that queues the job, so that neither a crash nor a second node can queue the item twice. */
export async function markQueued(db: Db, item: ItemRound, jobId: string): Promise<void> {
  await db
    .update(db.tables.batchItems)
    .set({ stage: "queued", jobId, secrets: null, runAt: null })
    .where(stillWaiting(db, item));
}

async function listEntries(db: Db, accountId: string, ids?: string[]): Promise<BatchEntry[]> {
  const { batchItems, files, jobs } = db.tables;
  const rows = await db
    .select({ item: batchItems, file: files, job: jobs })
    .from(batchItems)
    .innerJoin(files, eq(files.id, batchItems.fileId))
    .leftJoin(jobs, and(eq(jobs.id, batchItems.jobId), eq(batchItems.stage, "queued")))
    .where(ofAccount(db, accountId, ids))
    .orderBy(batchItems.id);
  const jobRows = rows.flatMap(({ job }) => job ?? []);
  const conversions = new Map((await allWithFiles(db, jobRows)).map((found) => [found.job.id, found]));
  return rows.map(({ item, file, job }) => ({ item, file, conversion: conversions.get(job?.id ?? "") }));
}

export function batchStore(database: Database): BatchStore {
  return {
    add: (item, limit) =>
      database.write(async ({ db }) => {
        const { batchItems } = db.tables;
        const countOf = async (ids?: string[]): Promise<number> => {
          const condition = ofAccount(db, item.accountId, ids);
          return (await db.select({ rows: count() }).from(batchItems).where(condition))[0]?.rows ?? 0;
        };
        if ((await countOf([item.id])) > 0) return "exists";
        if ((await countOf()) >= limit) return "full";
        await db.insert(batchItems).values(item);
        return "added";
      }),

    list: (accountId, ids) => database.read((db) => listEntries(db, accountId, ids)),

    change: (accountId, ids, change, now) =>
      database.write(async (tx) => {
        const { db } = tx;
        const { batchItems } = db.tables;
        const named = ofAccount(db, accountId, ids);
        for (const item of await db.select().from(batchItems).where(named)) {
          const changed = change(item);
          if (changed === item) continue;
          if (item.stage === "queued" && item.jobId) await endJob(tx, item.jobId, { status: "cancelled" }, now);
          const itself = ofAccount(db, accountId, [item.id]);
          await db.update(batchItems).set(changed).where(itself);
        }
      }),

    lengthBeside: (accountId, ids) =>
      database.read(async (db) => {
        const { batchItems } = db.tables;
        const { id, settings, secrets } = batchItems;
        const [total] = await db
          .select({ length: sql`sum(length(${settings}) + coalesce(length(${secrets}), 0))` })
          .from(batchItems)
          .where(and(ofAccount(db, accountId), notInArray(id, ids)));
        return Number(total?.length ?? 0);
      }),

    remove: (accountId, ids) =>
      database.write(({ db }) =>
        db
          .delete(db.tables.batchItems)
          .where(ofAccount(db, accountId, ids))
          .returning(),
      ),

    waiting: (accountId) =>
      database.read((db) => {
        const { batchItems } = db.tables;
        return db.select().from(batchItems).where(waitingIn(db, accountId)).orderBy(batchItems.id);
      }),

    accountsDue: (now, horizon) =>
      database.read(async (db) => {
        const { batchItems } = db.tables;
        const { accountId, runAt } = batchItems;
        const isDue = and(isNotNull(runAt), or(lte(runAt, now), gt(runAt, horizon)));
        const rows = await db.select({ accountId }).from(batchItems).where(isDue);
        return [...new Set(rows.map((row) => row.accountId))];
      }),

    postpone: (accountId, runAt) =>
      database.writeWithoutFlush(async ({ db }) => {
        await db.update(db.tables.batchItems).set({ runAt }).where(waitingIn(db, accountId));
      }),

    refuse: (item, fault) =>
      database.write(async ({ db }) => {
        await db.update(db.tables.batchItems).set({ stage: "draft", fault, runAt: null }).where(stillWaiting(db, item));
      }),
  };
}
