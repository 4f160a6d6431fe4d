import { desc, eq, gte, isNull, lt, sql } from "drizzle-orm";
import type { OverviewStore } from "../core/console-store";
import type { Database } from "./database";
import { allWithFiles } from "./job-files";
import { isQueued } from "./queue-order";
import { accounts, audit, jobs } from "./schema";
import { usageOf } from "./usage";

export function overviewStore({ reader }: Database): OverviewStore {
  return {
    async unfinished(limit) {
      const rows = await reader
        .select({ job: jobs, account: accounts.name })
        .from(jobs)
        .innerJoin(accounts, eq(accounts.id, jobs.accountId))
        .where(isNull(jobs.completedAt))
        .orderBy(isQueued, jobs.id)
        .limit(limit);
      const names = new Map(rows.map(({ job, account }) => [job.id, account]));
      const found = await allWithFiles(
        reader,
        rows.map(({ job }) => job),
      );
      return found.map(({ job }) => ({ job, account: names.get(job.id) ?? "" }));
    },

    endings(since, stepMs) {
      const step = sql`${jobs.completedAt} / ${sql.raw(`${Math.round(stepMs)}`)}`.mapWith(Number);
      return reader
        .select({
          step,
          status: jobs.status,
          errorCode: jobs.errorCode,
          count: sql`count(*)`.mapWith(Number),
        })
        .from(jobs)
        .where(gte(jobs.completedAt, since))
        .groupBy(step, jobs.status, jobs.errorCode)
        .all();
    },

    audit: (before, limit) =>
      reader
        .select()
        .from(audit)
        .where(before === undefined ? undefined : lt(audit.id, before))
        .orderBy(desc(audit.id))
        .limit(limit)
        .all(),

    storedBytes: async (accountId) => (await usageOf(reader, accountId)).storedBytes,
  };
}
