import { desc, eq, isNull } from "drizzle-orm";
import type { OverviewStore } from "../core/console-store";
import { usageOf } from "./counters";
import type { Database } from "./database";
import { endingsSince } from "./ending-counts";
import { allWithFiles } from "./job-files";
import { pastCursor } from "./queries";
import { isQueued } from "./queue-order";

export function overviewStore(database: Database): OverviewStore {
  return {
    unfinished: (limit) =>
      database.read(async (db) => {
        const { jobs, accounts } = db.tables;
        const rows = await db
          .select({ job: jobs, account: accounts.name })
          .from(jobs)
          .innerJoin(accounts, eq(accounts.id, jobs.accountId))
          .where(isNull(jobs.completedAt))
          .orderBy(isQueued(jobs), jobs.id)
          .limit(limit);
        const accountOfJob = new Map(rows.map(({ job, account }) => [job.id, account]));
        const jobRows = rows.map(({ job }) => job);
        const found = await allWithFiles(db, jobRows);
        return found.map(({ job }) => ({ job, account: accountOfJob.get(job.id) ?? "" }));
      }),

    endings: (since, stepMs) => database.read((db) => endingsSince(db, since, stepMs)),

    audit: (before, limit) =>
      database.read((db) => {
        const { audit } = db.tables;
        return db.select().from(audit).where(pastCursor(audit.id, { before })).orderBy(desc(audit.id)).limit(limit);
      }),

    storedBytes: (accountId) => database.read(async (db) => (await usageOf(db, accountId)).storedBytes),
  };
}
