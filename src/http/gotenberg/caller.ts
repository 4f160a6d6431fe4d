import { ConvertdError } from "../../core/errors";
import { callerWithKey, requireScope, takeRequestToken } from "../../service/access";
import type { Caller } from "../../service/context";
import { keylessCaller, withoutRates } from "../../service/keyless";
import { KEY_START, requireApiAccess } from "../../service/keys";
import type { HttpContext } from "../endpoint";
import { presentedKey } from "../server";

/** Who is asking, and the context whose limits hold for them. */
export type Identity = { caller: Caller; context: HttpContext };

function basicPassword({ headers }: Request): string | undefined {
  const encoded = /^Basic\s+(\S+)$/i.exec(headers.get("authorization") ?? "")?.[1] ?? "";
  return /:(.+)$/s.exec(Buffer.from(encoded, "base64").toString())?.[1];
}

/** `keylessAccount` is the config's `gotenberg.account`, or "". */
export async function identify(context: HttpContext, request: Request, keylessAccount: string): Promise<Identity> {
  const key = presentedKey(request) ?? basicPassword(request);
  // A program may still send the password that it had for Gotenberg, which is no key of ours.
  if (keylessAccount && !key?.startsWith(KEY_START)) {
    const caller = await keylessCaller(context, keylessAccount);
    return { caller, context: { ...context, policy: withoutRates(context.policy, caller.account) } };
  }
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
