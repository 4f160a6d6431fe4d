import { ConvertdError, hasCode } from "../core/errors";
import type { Scope } from "../core/records";
import { MINUTE_MS } from "../core/units";
import type { Caller, Context } from "./context";
import { hashToken } from "./keys";
import { rateReached, ratesOfKey } from "./rates";

/** Reads the key and its account on every request, so a revocation or a downgrade bites at once. */
export async function callerWithKey({ store, policy, log }: Context, secret: string | undefined): Promise<Caller> {
  if (!secret) {
    throw new ConvertdError("unauthorized", 'Send an API key, as "Authorization: Bearer KEY" or "X-API-Key: KEY".');
  }
  const found = await store.keys.withHash(hashToken(secret));
  if (!found) throw new ConvertdError("unauthorized", "This API key is not known.");
  const { key, account } = found;
  if (key.revokedAt !== null) throw new ConvertdError("unauthorized", "This API key has been revoked.");
  if (account.disabled) throw new ConvertdError("unauthorized", "This API key's account is disabled.");

  const now = Date.now();
  if (Math.abs(now - (key.lastUsedAt ?? 0)) > MINUTE_MS) {
    await store.keys.markUsed(key.id, now).catch((error) => log.warn({ err: error }, "Could not note a key's use"));
  }
  return { account, scopes: key.scopes, ...ratesOfKey(policy, key, account) };
}

export function requireScope(caller: Caller, scope: Scope): void {
  if (caller.scopes.includes(scope)) return;
  const message = `This call needs the scope ${scope}, and the key has ${caller.scopes.join(", ") || "none"}.`;
  throw new ConvertdError("insufficient_scope", message);
}

export async function takeRequestToken({ store }: Context, { requestRates }: Caller): Promise<void> {
  const { own, account } = requestRates;
  const ownWait = await store.requestRates.take(own, 1, Date.now());
  if (ownWait > 0) throw rateReached("requests", own, ownWait);
  const accountWait = await store.requestRates.take(account, 1, Date.now());
  if (accountWait === 0) return;
  await store.requestRates.take(own, -1, Date.now());
  throw rateReached("requests", account, accountWait);
}

/** A request that is answered with a 429 costs nothing, so it gets its token back. */
export async function refundIfThrottled<Result>(
  { store }: Context,
  { requestRates }: Caller,
  answer: () => Promise<Result>,
): Promise<Result> {
  try {
    return await answer();
  } catch (error) {
    if (hasCode(error, "conversion_rate_limited", "daily_limit_reached", "too_many_uploads")) {
      for (const rate of Object.values(requestRates)) await store.requestRates.take(rate, -1, Date.now());
    }
    throw error;
  }
}
