import { MINUTE_MS, SECOND_MS } from "./units";

/** A token bucket. It holds one minute's allowance when full, and `tokens` is negative while it is in debt. */
export type Bucket = { tokens: number; at: number };

/** Whose bucket, and its size. 0 a minute is unlimited. */
export type Rate = { bucketId: string; perMinute: number };

export type Taken = { bucket: Bucket } | { retryAfterSeconds: number };

/**
 * A bucket may be a little ahead of the clock, as when another node wrote it, and then the time is waited out. One that
 * is further ahead is from before the clock was set back. It would not refill until the clock got there again.
 */
const MOST_AHEAD_MS = MINUTE_MS;

/** A cost above the capacity is admitted from a full bucket and leaves it in debt. A negative cost is a refund. */
export function takeTokens(bucket: Bucket | undefined, perMinute: number, cost: number, now: number): Taken {
  const last = bucket && bucket.at - now <= MOST_AHEAD_MS ? bucket : { tokens: perMinute, at: now };
  const at = Math.max(last.at, now);
  const tokens = Math.min(perMinute, last.tokens + ((at - last.at) * perMinute) / MINUTE_MS);
  const missing = Math.min(cost, perMinute) - tokens;
  if (missing <= 1e-9) return { bucket: { tokens: tokens - cost, at } };
  return { retryAfterSeconds: Math.ceil((at - now + (missing * MINUTE_MS) / perMinute) / SECOND_MS) };
}
