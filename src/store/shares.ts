import { and, eq, lt, lte, or, type SQL, sql } from "drizzle-orm";
import type { Family } from "../core/families";
import type { Db, Tables } from "./database";
import { placeholder, prepared } from "./queries";

// An account has a share of a family for as long as it has unfinished jobs there. The share counts the time that those
// jobs have used, and the account that has used the least goes next. Only the differences between shares mean anything.

export type ShareKey = { accountId: string; family: Family };

function isShare(shares: Tables["shares"]): SQL | undefined {
  return and(eq(shares.family, placeholder("family")), eq(shares.accountId, placeholder("accountId")));
}

const addJobToShare = prepared((db, { shares }) => {
  const leastUsed = db
    .select({ usedMs: sql`coalesce(min(${shares.usedMs}), 0)` })
    .from(shares)
    .where(eq(shares.family, placeholder("family")));
  return db
    .insert(shares)
    .values({
      family: placeholder("family"),
      accountId: placeholder("accountId"),
      usedMs: sql`(${leastUsed})`,
      firstJobId: placeholder("id"),
      unfinished: 1,
    })
    .onConflictDoUpdate({
      target: [shares.family, shares.accountId],
      set: { unfinished: sql`${shares.unfinished} + 1` },
    });
});

const takeJobFromShare = prepared((db, { shares }) =>
  db
    .update(shares)
    .set({ unfinished: sql`${shares.unfinished} - 1` })
    .where(isShare(shares))
    .returning({ unfinished: shares.unfinished }),
);

const deleteShare = prepared((db, { shares }) => db.delete(shares).where(isShare(shares)));

const addTime = prepared((db, { shares }) =>
  db
    .update(shares)
    .set({ usedMs: sql`${shares.usedMs} + ${placeholder("ms")}` })
    .where(isShare(shares)),
);

const raiseShares = prepared((db, { shares }) => {
  const level = placeholder("usedMs");
  const isServed = eq(shares.accountId, placeholder("accountId"));
  return db
    .update(shares)
    .set({ usedMs: sql`case when ${isServed} then ${shares.usedMs} + ${placeholder("ms")} else ${level} end` })
    .where(
      and(eq(shares.family, placeholder("family")), lte(shares.usedMs, level), or(isServed, lt(shares.usedMs, level))),
    );
});

/** A newcomer starts level with the account that has used the least. */
export async function joinShare(db: Db, { id, accountId, family }: ShareKey & { id: string }): Promise<void> {
  await addJobToShare(db, { id, accountId, family });
}

export async function leaveShare(db: Db, { accountId, family }: ShareKey): Promise<void> {
  const [share] = await takeJobFromShare(db, { accountId, family });
  if (share?.unfinished === 0) await deleteShare(db, { accountId, family });
}

export async function chargeShare(db: Db, { accountId, family }: ShareKey, ms: number): Promise<void> {
  await addTime(db, { accountId, family, ms: Math.round(ms) });
}

/**
 * Charges the share that has been given a slot, and had used `usedMs`. Those that were passed over are raised to that
 * level, so an account with nothing ready or a lower priority saves up no time for later.
 */
export async function serveShare(db: Db, { accountId, family }: ShareKey, usedMs: number, ms: number): Promise<void> {
  await raiseShares(db, { accountId, family, usedMs, ms });
}
