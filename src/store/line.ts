import { and, desc, eq, sql } from "drizzle-orm";
import type { ConversionOrder } from "../core/records";
import { type Db, fixedLimit, prepared, slot } from "./database";
import { conversions } from "./schema";

/** Written out, because a partial index is only used when its condition is not a bound value. */
export const isQueued = sql`${conversions.status} = 'queued'`;

/** The `+ 0` keeps the planner off the index on run_at, after which it would have to sort the whole queue. */
export const isReady = and(
  isQueued,
  eq(conversions.family, slot("family")),
  sql`${conversions.runAt} + 0 <= ${slot("now")}`,
);

const firstTurn = prepared((db) =>
  db
    .select({ turn: conversions.turn })
    .from(conversions)
    .where(and(isReady, eq(conversions.priority, slot("priority"))))
    .orderBy(conversions.turn)
    .limit(fixedLimit(1)),
);

const lastTurnOfAccount = prepared((db) =>
  db
    .select({ turn: conversions.turn })
    .from(conversions)
    .where(and(isQueued, eq(conversions.accountId, slot("accountId")), eq(conversions.family, slot("family"))))
    .orderBy(desc(conversions.turn))
    .limit(fixedLimit(1)),
);

/**
 * Jobs run by priority, then turn, then age. An account's jobs take successive turns, starting from the one
 * now being served, so accounts alternate however many jobs each has queued.
 */
export async function nextTurn(db: Db, order: ConversionOrder, now: number): Promise<number> {
  const { accountId, family, priority } = order;
  const serving = await firstTurn(db).get({ family, priority, now });
  const own = await lastTurnOfAccount(db).get({ accountId, family });
  return Math.max(serving?.turn ?? 0, own ? own.turn + 1 : 0);
}
