import { and, eq, lt, type SQL, sql } from "drizzle-orm";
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

const raiseShares = prepared((db, { shares }) =>
  db
    .update(shares)
    .set({ usedMs: placeholder("usedMs") })
    .where(and(eq(shares.family, placeholder("family")), lt(shares.usedMs, placeholder("usedMs")))),
);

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

/** An account that is passed over, because it has nothing ready or a lower priority, saves up no time for later. */
export async function levelShares(db: Db, family: Family, usedMs: number): Promise<void> {
  await raiseShares(db, { family, usedMs });
}
