import { and, desc, eq, sql } from "drizzle-orm";
import type { JobOrder } from "../core/records";
import { type Db, fixedLimit, prepared, slot } from "./database";
import { jobs } from "./schema";

/** Written out, because a partial index is only used when its condition is not a bound value. */
export const isQueued = sql`${jobs.status} = 'queued'`;

/** The `+ 0` keeps the planner off the index on run_at, after which it would have to sort the whole queue. */
export const isReady = and(isQueued, eq(jobs.family, slot("family")), sql`${jobs.runAt} + 0 <= ${slot("now")}`);

const firstTurn = prepared((db) =>
  db
    .select({ turn: jobs.turn })
    .from(jobs)
    .where(and(isReady, eq(jobs.priority, slot("priority"))))
    .orderBy(jobs.turn)
    .limit(fixedLimit(1)),
);

const lastTurnOfAccount = prepared((db) =>
  db
    .select({ turn: jobs.turn })
    .from(jobs)
    .where(and(isQueued, eq(jobs.accountId, slot("accountId")), eq(jobs.family, slot("family"))))
    .orderBy(desc(jobs.turn))
    .limit(fixedLimit(1)),
);

/**
 * Jobs run by priority, then turn, then age. An account's jobs take successive turns, starting from the one
 * now being served, so accounts alternate however many jobs each has queued.
 */
export async function nextTurn(db: Db, order: JobOrder, now: number): Promise<number> {
  const { accountId, family, priority } = order;
  const serving = await firstTurn(db).get({ family, priority, now });
  const own = await lastTurnOfAccount(db).get({ accountId, family });
  return Math.max(serving?.turn ?? 0, own ? own.turn + 1 : 0);
}
