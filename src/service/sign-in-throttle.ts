import { foldName } from "../core/account-names";
import { ConvertdError } from "../core/errors";
import type { AdminContext, NamedRate } from "./context";
import { hashToken } from "./keys";

/** Each way of signing in has its own count, so that wrong passwords never keep anyone from the provider. */
export function failuresFromAddress({ policy, clientAddress }: AdminContext, way: string): NamedRate {
  return {
    bucketId: `${way} from ${clientAddress}`,
    perMinute: policy.limits.failed_sign_ins_per_address,
    raisedBy: "limits.failed_sign_ins_per_address, or tell a proxy's clients apart with server.trusted_proxies",
  };
}

export function failuresAsName({ policy }: AdminContext, name: string): NamedRate {
  return {
    bucketId: `sign-in as ${hashToken(foldName(name))}`,
    perMinute: policy.limits.failed_sign_ins_per_name,
    raisedBy: "limits.failed_sign_ins_per_name",
  };
}

/** Only failures count. Each attempt is paid first, so a burst gains nothing. */
export async function throttled<Result>(
  { store }: AdminContext,
  rates: NamedRate[],
  attempt: () => Promise<Result>,
): Promise<Result> {
  for (const rate of rates) {
    const retryAfterSeconds = await store.requestRates.take(rate, 1, Date.now());
    if (retryAfterSeconds === 0) continue;
    const message = `Too many failed attempts. Try again in ${retryAfterSeconds} s. The operator can raise the limit with ${rate.raisedBy}.`;
    throw new ConvertdError("rate_limited", message, { retryAfterSeconds, limit: rate.perMinute });
  }
  const result = await attempt();
  for (const rate of rates) await store.requestRates.take(rate, -1, Date.now());
  return result;
}
