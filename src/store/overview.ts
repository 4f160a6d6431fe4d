import { and, desc, eq, inArray, isNull, type SQL, sql } from "drizzle-orm";
import type { OverviewStore, OwnedJob } from "../core/console-store";
import { unfinishedOf } from "./cancelling";
import { usageOf } from "./counters";
import type { Database, Db } from "./database";
import { endingsSince } from "./ending-counts";
import { inBatches } from "./queries";
import { isQueued } from "./queue-order";

function inputsOf(db: Db, jobIds: string[]) {
  const { jobFiles, files } = db.tables;
  const { jobId, fileId, name, mime, role, position } = jobFiles;
  return db
    .select({ jobId, input: { fileId, name, mime }, sizeBytes: files.sizeBytes })
    .from(jobFiles)
    .leftJoin(files, eq(files.id, fileId))
    .where(and(inArray(jobId, jobIds), eq(role, "input")))
    .orderBy(jobId, position);
}

function totalOf(sizes: (number | null)[]): number | null {
  const known = sizes.filter((size) => size !== null);
  return known.length > 0 && known.length === sizes.length ? known.reduce((sum, size) => sum + size) : null;
}

async function ownedJobs(db: Db, condition: SQL | undefined, order: SQL[], limit: number): Promise<OwnedJob[]> {
  const { jobs, accounts } = db.tables;
  const rows = await db
    .select({ row: jobs, account: accounts.name })
    .from(jobs)
    .innerJoin(accounts, eq(accounts.id, jobs.accountId))
    .where(condition)
    .orderBy(...order)
    .limit(limit);
  const found: OwnedJob[] = [];
  for (const batch of inBatches(rows)) {
    const ids = batch.map(({ row }) => row.id);
    const inputsByJob = Map.groupBy(await inputsOf(db, ids), ({ jobId }) => jobId);
    for (const { row, account } of batch) {
      const entries = inputsByJob.get(row.id) ?? [];
      const job = { ...row, inputs: entries.map(({ input }) => input), assets: [] };
      found.push({ job, account, inputBytes: totalOf(entries.map(({ sizeBytes }) => sizeBytes)) });
    }
  }
  return found;
}

export function overviewStore(database: Database): OverviewStore {
  return {
    unfinished: (limit, accountId) =>
      database.read((db) => {
        const { jobs } = db.tables;
        const condition = accountId === undefined ? isNull(jobs.completedAt) : unfinishedOf(jobs, accountId);
        return ownedJobs(db, condition, [isQueued(jobs), sql`${jobs.id}`], limit);
      }),

    failures: (limit) =>
      database.read((db) => {
        const { jobs } = db.tables;
        // A partial index is only used when its condition is written out, and not a bound value.
        return ownedJobs(db, sql`${jobs.status} = 'failed'`, [desc(jobs.completedAt)], limit);
      }),

    endings: (since, stepMs) => database.read((db) => endingsSince(db, since, stepMs)),

    storedBytes: (accountId) => database.read(async (db) => (await usageOf(db, accountId)).storedBytes),
  };
}
