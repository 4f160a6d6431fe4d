import { desc, type SQL, sql } from "drizzle-orm";
import type { AuditEntry } from "../core/records";
import { addAudit } from "./audit";
import type { Database, Tables, Transaction } from "./database";
import { endJob } from "./ending";
import { isQueued } from "./queue-order";

/** Other writes wait for a transaction, so a long queue is cancelled in many short ones. */
const JOBS_AT_ONCE = 50;

/** Comparing an expression keeps the database off the account's own index, which holds its whole history. */
export function unfinishedOf(jobs: Tables["jobs"], accountId: string): SQL {
  return sql`${jobs.completedAt} is null and ${jobs.accountId} || '' = ${accountId}`;
}

export async function cancelJob(tx: Transaction, id: string, now: number, entry?: AuditEntry): Promise<boolean> {
  const wasUnfinished = await endJob(tx, id, { status: "cancelled" }, now);
  if (wasUnfinished) await addAudit(tx.db, entry);
  return wasUnfinished;
}

export async function cancelJobsOf(database: Database, accountId: string): Promise<number> {
  // Those that wait go first, or they would start in the slots that the running ones leave.
  const rows = await database.read((db) => {
    const { jobs } = db.tables;
    const areTheirs = unfinishedOf(jobs, accountId);
    return db
      .select({ id: jobs.id })
      .from(jobs)
      .where(areTheirs)
      .orderBy(desc(isQueued(jobs)), jobs.id);
  });
  let count = 0;
  for (let start = 0; start < rows.length; start += JOBS_AT_ONCE) {
    await database.write(async (tx) => {
      for (const { id } of rows.slice(start, start + JOBS_AT_ONCE)) if (await cancelJob(tx, id, Date.now())) count++;
    });
  }
  return count;
}
