import { desc, eq, gte, isNull, lt, sql } from "drizzle-orm";
import type { OverviewStore } from "../core/console-store";
import type { Database } from "./database";
import { isQueued } from "./line";
import { accounts, audit, conversions } from "./schema";
import { usageOf } from "./usage";

export function overviewStore({ reader }: Database): OverviewStore {
  return {
    unfinished: (limit) =>
      reader
        .select({ conversion: conversions, account: accounts.name })
        .from(conversions)
        .innerJoin(accounts, eq(accounts.id, conversions.accountId))
        .where(isNull(conversions.completedAt))
        .orderBy(isQueued, conversions.id)
        .limit(limit)
        .all(),

    endings(since, stepMs) {
      const step = sql`${conversions.completedAt} / ${sql.raw(`${Math.round(stepMs)}`)}`.mapWith(Number);
      return reader
        .select({
          step,
          status: conversions.status,
          errorCode: conversions.errorCode,
          count: sql`count(*)`.mapWith(Number),
        })
        .from(conversions)
        .where(gte(conversions.completedAt, since))
        .groupBy(step, conversions.status, conversions.errorCode)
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
