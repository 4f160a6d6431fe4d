import { eq } from "drizzle-orm";
import { type Bucket, type Rate, takeTokens } from "../core/rates";
import type { RateStore } from "../core/store";
import { MINUTE_MS } from "../core/units";
import type { Db } from "./database";
import { placeholder, prepared } from "./queries";

const bucketWithId = prepared((db, { rateBuckets }) =>
  db
    .select()
    .from(rateBuckets)
    .where(eq(rateBuckets.id, placeholder("id"))),
);

const saveBucket = prepared((db, { rateBuckets }) => {
  const state = { tokens: placeholder("tokens"), at: placeholder("at") };
  return db
    .insert(rateBuckets)
    .values({ id: placeholder("id"), ...state })
    .onConflictDoUpdate({ target: rateBuckets.id, set: state });
});

/** Returns the seconds until the tokens could be taken, and takes none. */
export async function waitForStoredTokens(db: Db, rate: Rate, cost: number, now: number): Promise<number> {
  if (rate.perMinute === 0) return 0;
  const [bucket] = await bucketWithId(db, { id: rate.bucketId });
  const taken = takeTokens(bucket, rate.perMinute, cost, now);
  return "bucket" in taken ? 0 : taken.retryAfterSeconds;
}

/** Returns 0 if the tokens were taken, and otherwise the seconds to wait. */
export async function takeStoredTokens(db: Db, rate: Rate, cost: number, now: number): Promise<number> {
  if (rate.perMinute === 0) return 0;
  const [bucket] = await bucketWithId(db, { id: rate.bucketId });
  const taken = takeTokens(bucket, rate.perMinute, cost, now);
  if (!("bucket" in taken)) return taken.retryAfterSeconds;
  await saveBucket(db, { id: rate.bucketId, ...taken.bucket });
  return 0;
}

/** Request buckets are never in debt and refill within a minute, so one server need not write them down. */
export function memoryRates(): RateStore {
  const buckets = new Map<string, Bucket>();
  let prunedAt = 0;
  return {
    async take({ bucketId, perMinute }, cost, now) {
      if (perMinute === 0) return 0;
      if (Math.abs(now - prunedAt) > MINUTE_MS) {
        // A bucket that has refilled is as good as none, and anyone can make new ones by trying to sign in.
        for (const [id, { at }] of buckets) if (Math.abs(now - at) > MINUTE_MS) buckets.delete(id);
        prunedAt = now;
      }
      const taken = takeTokens(buckets.get(bucketId), perMinute, cost, now);
      if (!("bucket" in taken)) return taken.retryAfterSeconds;
      buckets.set(bucketId, taken.bucket);
      return 0;
    },
  };
}
