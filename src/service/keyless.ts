import { ConvertdError } from "../core/errors";
import { type Account, SCOPES } from "../core/records";
import { quoted } from "../core/spelling";
import { isPaid } from "../core/tiers";
import type { Caller, Context, Policy } from "./context";
import { noRates } from "./rates";

// The config's `gotenberg.account` runs the requests of programs that can send no key.

export type KeylessProblem = { message: string; fix: string };

/** Says what keeps the account from serving requests. `account` is undefined if none has that name. */
export function keylessProblem(
  { tiers }: Pick<Policy, "tiers">,
  name: string,
  account: Pick<Account, "tier" | "disabled"> | undefined,
): KeylessProblem | undefined {
  const problem = (cause: string, command: string): KeylessProblem => ({
    message: `Requests with no key fail, because gotenberg.account names ${quoted(name)}, which ${cause}.`,
    fix: `Run "convertd account ${command}".`,
  });
  if (!account) return problem("does not exist", `create ${name} --tier max`);
  if (account.disabled) return problem("is disabled", `enable ${name}`);
  const upgrade = `set ${name} --tier max`;
  if (!isPaid(account.tier)) return problem("is of the free tier, and so may not keep metadata", upgrade);
  return tiers[account.tier].api_access ? undefined : problem("is of a tier that has no API access", upgrade);
}

/** Reads the account on every request, so that a change to it holds at once. */
export async function keylessCaller({ store, policy }: Context, name: string): Promise<Caller> {
  const account = await store.accounts.named(name);
  const problem = keylessProblem(policy, name, account);
  if (problem || !account) throw new ConvertdError("unauthorized", `${problem?.message} ${problem?.fix}`);
  return { account, scopes: SCOPES, ...noRates() };
}

/** A program that can send no key does not know of a 429 either, so only the limits on size are left. */
export function withoutRates(policy: Policy, { tier }: Account): Policy {
  const tiers = { ...policy.tiers, [tier]: { ...policy.tiers[tier], daily_conversions: 0 } };
  return { ...policy, tiers, limits: { ...policy.limits, open_uploads: Number.MAX_SAFE_INTEGER } };
}
