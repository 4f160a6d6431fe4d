import { eq } from "drizzle-orm";
import { type Bucket, type Rate, takeTokens } from "../core/rates";
import type { RateStore } from "../core/store";
import { MINUTE_MS } from "../core/units";
import { type Db, prepared, slot } from "./database";
import { rateBuckets } from "./schema";

const bucketWithId = prepared((db) =>
  db
    .select()
    .from(rateBuckets)
    .where(eq(rateBuckets.id, slot("id"))),
);

const saveBucket = prepared((db) => {
  const state = { tokens: slot("tokens"), at: slot("at") };
  return db
    .insert(rateBuckets)
    .values({ id: slot("id"), ...state })
    .onConflictDoUpdate({ target: rateBuckets.id, set: state });
});

/** Returns 0 if the tokens were taken, and otherwise the seconds to wait. */
export async function takeStoredTokens(db: Db, rate: Rate, cost: number, now: number): Promise<number> {
  if (rate.perMinute === 0) return 0;
  const taken = takeTokens(await bucketWithId(db).get({ id: rate.bucketId }), rate.perMinute, cost, now);
  if (!("bucket" in taken)) return taken.retryAfterSeconds;
  await saveBucket(db).run({ id: rate.bucketId, ...taken.bucket });
  return 0;
}

/** Request buckets are never in debt and refill within a minute, so one server need not write them down. */
export function memoryRates(): RateStore {
  const buckets = new Map<string, Bucket>();
  let prunedAt = 0;
  return {
    async take({ bucketId, perMinute }, cost, now) {
      if (perMinute === 0) return 0;
      if (now - prunedAt > MINUTE_MS) {
        // A bucket that has refilled is as good as none, and anyone can make new ones by trying to sign in.
        for (const [id, { at }] of buckets) if (now - at > MINUTE_MS) buckets.delete(id);
        prunedAt = now;
      }
      const taken = takeTokens(buckets.get(bucketId), perMinute, cost, now);
      if (!("bucket" in taken)) return taken.retryAfterSeconds;
      buckets.set(bucketId, taken.bucket);
      return 0;
    },
  };
}
