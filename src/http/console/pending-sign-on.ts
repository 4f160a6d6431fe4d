import type { Challenge } from "../../core/identity";
import { MINUTE_MS } from "../../core/units";
import type { Vault } from "../../core/vault";
import { consoleCookie } from "./cookie";

// While someone is at the provider, the sign-in waits in an encrypted cookie. So any node of a cluster can finish it,
// and only in the browser that began it. The cookie is SameSite=Lax, since the way back starts on another site.

const PREFIX = "convertd_sign_on_";
const LIFETIME_MS = 15 * MINUTE_MS;
/** Each tab has a cookie of its own, and a proxy takes only so many bytes of them. */
const MAX_PENDING = 4;

/** `page` is the console's page to return to, such as `#/history`. */
export type PendingSignOn = Challenge & { page: string };

function cookiesOf({ headers }: Request): Bun.CookieMap {
  return new Bun.CookieMap(headers.get("cookie") ?? "");
}

function cookie(baseUrl: string, name: string, value = ""): string {
  return consoleCookie(baseUrl, { name, value, path: "/api/v1/oidc", sameSite: "lax", lifetimeMs: LIFETIME_MS });
}

/** The Set-Cookie values that note this sign-in, and drop the oldest ones. Browsers send those first. */
export function rememberSignOn(vault: Vault, request: Request, baseUrl: string, pending: PendingSignOn): string[] {
  const name = PREFIX + pending.state;
  const earlier = [...cookiesOf(request).keys()].filter((key) => key.startsWith(PREFIX) && /^\w+$/.test(key));
  const dropped = earlier.slice(0, 1 - MAX_PENDING).map((old) => cookie(baseUrl, old));
  const sealed = vault.seal({ ...pending, expiresAt: Date.now() + LIFETIME_MS }, name);
  return [...dropped, cookie(baseUrl, name, sealed)];
}

export function recallSignOn(vault: Vault, request: Request, state: string): PendingSignOn | undefined {
  const name = PREFIX + state;
  try {
    const pending = vault.open(cookiesOf(request).get(name) ?? "", name) as PendingSignOn & { expiresAt: number };
    return pending.expiresAt > Date.now() ? pending : undefined;
  } catch {
    return undefined;
  }
}

export function forgetSignOn(baseUrl: string, { state }: PendingSignOn): string {
  return cookie(baseUrl, PREFIX + state);
}
