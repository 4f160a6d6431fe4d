import { MINUTE_MS, SECOND_MS } from "./units";

/** A token bucket. It holds one minute's allowance when full, and `tokens` is negative while it is in debt. */
export type Bucket = { tokens: number; at: number };

/** Whose bucket, and its size. 0 a minute is unlimited. */
export type Rate = { bucketId: string; perMinute: number };

export type Taken = { bucket: Bucket } | { retryAfterSeconds: number };

/** A cost above the capacity is admitted from a full bucket and leaves it in debt. A negative cost is a refund. */
export function takeTokens(bucket: Bucket | undefined, perMinute: number, cost: number, now: number): Taken {
  const refilled = bucket ? bucket.tokens + (Math.max(0, now - bucket.at) * perMinute) / MINUTE_MS : perMinute;
  const tokens = Math.min(perMinute, refilled);
  const missing = Math.min(cost, perMinute) - tokens;
  if (missing > 1e-9) return { retryAfterSeconds: Math.ceil((missing * MINUTE_MS) / perMinute / SECOND_MS) };
  return { bucket: { tokens: tokens - cost, at: now } };
}
