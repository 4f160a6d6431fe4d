import { ConvertdError } from "../../core/errors";
import { type Account, SCOPES } from "../../core/records";
import { quoted } from "../../core/spelling";
import { isPaid } from "../../core/tiers";
import { callerWithKey, requireScope, takeRequestToken } from "../../service/access";
import type { Caller, Policy } from "../../service/context";
import { KEY_START, requireApiAccess } from "../../service/keys";
import type { HttpContext } from "../endpoint";
import { presentedKey } from "../server";

/** Who is asking, and the context whose limits hold for them. */
export type Identity = { caller: Caller; context: HttpContext };

/** Says what keeps `gotenberg.account` from serving requests, and how to mend it. */
export function keylessProblem({ tiers }: Policy, name: string, account: Account | undefined): string | undefined {
  const start = `Requests with no key fail, because gotenberg.account names ${quoted(name)}, which`;
  if (!account) return `${start} does not exist. Run: convertd account create ${name} --tier max`;
  if (account.disabled) return `${start} is disabled. Run: convertd account enable ${name}`;
  const advice = `Run: convertd account set ${name} --tier max`;
  if (!isPaid(account.tier)) return `${start} is of the free tier, and so may not keep metadata. ${advice}`;
  if (!tiers[account.tier].api_access) return `${start} is of a tier that has no API access. ${advice}`;
  return undefined;
}

function basicPassword({ headers }: Request): string | undefined {
  const encoded = /^Basic\s+(\S+)$/i.exec(headers.get("authorization") ?? "")?.[1] ?? "";
  return /:(.+)$/s.exec(Buffer.from(encoded, "base64").toString())?.[1];
}

/** A program that can send no key does not know of a 429 either, so only the limits on size are left. */
function withoutRates(context: HttpContext, { tier }: Account): HttpContext {
  const { policy } = context;
  const tiers = { ...policy.tiers, [tier]: { ...policy.tiers[tier], daily_conversions: 0 } };
  const limits = { ...policy.limits, open_uploads: Number.MAX_SAFE_INTEGER };
  return { ...context, policy: { ...policy, tiers, limits } };
}

/** The account is read on every request, so that a change to it holds at once. */
async function keylessIdentity(context: HttpContext, name: string): Promise<Identity> {
  const account = await context.store.accounts.named(name);
  const problem = keylessProblem(context.policy, name, account);
  if (problem || !account) throw new ConvertdError("unauthorized", problem ?? "");
  const unlimited = { bucketId: `keyless ${account.id}`, perMinute: 0 };
  const caller = { account, scopes: SCOPES, requestRate: unlimited, conversionRate: unlimited };
  return { caller, context: withoutRates(context, account) };
}

/** `keylessAccount` is the config's `gotenberg.account`, or "". */
export async function identify(context: HttpContext, request: Request, keylessAccount: string): Promise<Identity> {
  const key = presentedKey(request) ?? basicPassword(request);
  // A program may still send the password that it had for Gotenberg, which is no key of ours.
  if (keylessAccount && !key?.startsWith(KEY_START)) return keylessIdentity(context, keylessAccount);
  if (!key) {
    throw new ConvertdError("unauthorized", "Send an API key, as a bearer token or as the password of basic auth.");
  }
  return { caller: await callerWithKey(context, key), context };
}

/** Counts the request against the caller's rate, and throws unless they may upload and convert. */
export async function admitRequest({ context, caller }: Identity): Promise<void> {
  await takeRequestToken(context, caller);
  requireApiAccess(context, caller.account);
  requireScope(caller, "files:write");
  requireScope(caller, "convert:write");
}
