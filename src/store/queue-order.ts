import { and, desc, eq, type SQL, sql } from "drizzle-orm";
import type { JobOrder } from "../core/records";
import type { Db, Tables } from "./database";
import { fixedLimit, placeholder, prepared } from "./queries";

/** Written out, because a partial index is only used when its condition is not a bound value. */
export function isQueued(jobs: Tables["jobs"]): SQL {
  return sql`${jobs.status} = 'queued'`;
}

/** Selects the jobs that may start. It takes the placeholders "family" and "now". */
export function isReady(jobs: Tables["jobs"]): SQL | undefined {
  // The `+ 0` keeps the planner off the index on run_at, after which it would have to sort the whole queue.
  return and(isQueued(jobs), eq(jobs.family, placeholder("family")), sql`${jobs.runAt} + 0 <= ${placeholder("now")}`);
}

const firstTurn = prepared((db, { jobs }) =>
  db
    .select({ turn: jobs.turn })
    .from(jobs)
    .where(and(isReady(jobs), eq(jobs.priority, placeholder("priority"))))
    .orderBy(jobs.turn)
    .limit(fixedLimit(1)),
);

const lastTurnOfAccount = prepared((db, { jobs }) =>
  db
    .select({ turn: jobs.turn })
    .from(jobs)
    .where(and(isQueued(jobs), eq(jobs.accountId, placeholder("accountId")), eq(jobs.family, placeholder("family"))))
    .orderBy(desc(jobs.turn))
    .limit(fixedLimit(1)),
);

/**
 * Jobs run by priority, then turn, then age. An account's jobs take successive turns, starting from the one
 * now being served, so accounts alternate however many jobs each has queued.
 */
export async function nextTurn(db: Db, order: JobOrder, now: number): Promise<number> {
  const { accountId, family, priority } = order;
  const [serving] = await firstTurn(db, { family, priority, now });
  const [own] = await lastTurnOfAccount(db, { accountId, family });
  return Math.max(serving?.turn ?? 0, own ? own.turn + 1 : 0);
}
