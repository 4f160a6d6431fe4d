import { ConvertdError } from "../core/errors";
import type { Account, ApiKey } from "../core/records";
import type { Caller, NamedRate, Policy, Rates } from "./context";

type CallerRates = Pick<Caller, "requestRates" | "conversionRates">;

type Counted = "requests" | "conversions";

/** One page makes several requests where a script makes one. */
const CONSOLE_REQUESTS_PER_CALL = 10;

function defaultRate({ limits }: Policy, counted: Counted, ownerId: string): NamedRate {
  const setting = `${counted}_per_minute` as const;
  return { bucketId: `${counted} ${ownerId}`, perMinute: limits[setting], raisedBy: `limits.${setting}` };
}

function accountRate({ limits }: Policy, counted: Counted, account: Account): NamedRate {
  const setting = `account_${counted}_per_minute` as const;
  return { bucketId: `account ${counted} ${account.id}`, perMinute: limits[setting], raisedBy: `limits.${setting}` };
}

export function ratesOfKey(policy: Policy, key: ApiKey, account: Account): CallerRates {
  function rates(counted: Counted, keyRate: number | null): Rates {
    const usual = defaultRate(policy, counted, key.id);
    const command = `a new key from "convertd key create --${counted}-per-minute N"`;
    const raisedBy = keyRate === null ? `${usual.raisedBy}, or with ${command}` : command;
    const own = { ...usual, perMinute: keyRate ?? usual.perMinute, raisedBy };
    return { own, account: accountRate(policy, counted, account) };
  }
  return {
    requestRates: rates("requests", key.requestsPerMinute),
    conversionRates: rates("conversions", key.conversionsPerMinute),
  };
}

export function ratesOfConsole(policy: Policy, account: Account): CallerRates {
  const forPages = (rate: NamedRate): NamedRate => ({
    ...rate,
    bucketId: `console ${rate.bucketId}`,
    perMinute: rate.perMinute * CONSOLE_REQUESTS_PER_CALL,
  });
  return {
    requestRates: {
      own: forPages(defaultRate(policy, "requests", account.id)),
      account: forPages(accountRate(policy, "requests", account)),
    },
    conversionRates: {
      own: {
        bucketId: `console conversions ${account.id}`,
        perMinute: policy.console.conversions_per_minute,
        raisedBy: "console.conversions_per_minute",
      },
      account: accountRate(policy, "conversions", account),
    },
  };
}

export function noRates(): CallerRates {
  const unlimited = { bucketId: "", perMinute: 0, raisedBy: "" };
  const rates = { own: unlimited, account: unlimited };
  return { requestRates: rates, conversionRates: rates };
}

export function rateReached(counted: Counted, rate: NamedRate, retryAfterSeconds: number): ConvertdError {
  const { perMinute: limit, raisedBy } = rate;
  const code = counted === "requests" ? "rate_limited" : "conversion_rate_limited";
  const message = `The limit of ${limit} ${counted} a minute is reached. Try again in ${retryAfterSeconds} s. The operator can raise it with ${raisedBy}.`;
  return new ConvertdError(code, message, { retryAfterSeconds, limit });
}
