import { ConvertdError } from "../../core/errors";
import { SECOND_MS } from "../../core/units";
import { hashToken } from "../../service/keys";
import { SESSION_MS } from "../../service/sign-in";

const NAME = "convertd_session";

export function sessionToken({ headers }: Request): string | undefined {
  return new Bun.CookieMap(headers.get("cookie") ?? "").get(NAME) ?? undefined;
}

type Cookie = { name: string; value: string; path: string; sameSite: "strict" | "lax"; lifetimeMs: number };

/** A Set-Cookie value, which removes the cookie if it is empty. `path` is below the service's address. */
export function consoleCookie(baseUrl: string, { name, value, path, sameSite, lifetimeMs }: Cookie): string {
  // The host plays no part, and a client may have sent one that does not parse.
  const { pathname, protocol } = new URL(baseUrl.replace(/\/\/[^/]*/, "//host") + path);
  return new Bun.Cookie(name, value, {
    path: pathname,
    httpOnly: true,
    sameSite,
    secure: protocol === "https:",
    maxAge: value ? lifetimeMs / SECOND_MS : 0,
  }).toString();
}

/** Without a token, it removes the cookie. Its path keeps it away from /v1, /v2 and /storage. */
export function sessionCookie(baseUrl: string, token = ""): string {
  const cookie = { name: NAME, value: token, path: "/api/v1", lifetimeMs: SESSION_MS };
  return consoleCookie(baseUrl, { ...cookie, sameSite: "strict" });
}

/** Derived from the session. Only our own pages can read it, from `GET /me`. */
export function csrfToken(session: string): string {
  return hashToken(`csrf ${session}`);
}

/** For signing in, when there is no session yet: another site's page cannot send JSON without our consent. */
export function requireOwnPage({ headers }: Request): void {
  const site = headers.get("sec-fetch-site") ?? "same-origin";
  if (site === "same-origin" && /^application\/json\b/i.test(headers.get("content-type") ?? "")) return;
  throw new ConvertdError("csrf_failed", "Send this as application/json, from the console's own pages.");
}

export function requireCsrfToken(request: Request, session: string): void {
  if (
    request.method === "GET" ||
    hashToken(request.headers.get("x-csrf-token") ?? "") === hashToken(csrfToken(session))
  )
    return;
  throw new ConvertdError("csrf_failed", "Send the csrf_token of GET /api/v1/me in the header X-CSRF-Token.");
}
