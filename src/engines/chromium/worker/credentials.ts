import type { CDPSession } from "puppeteer-core";
import { invalidOption } from "../../../catalog/options/accept";
import { cookiesIn, headersIn } from "../../../catalog/options/web-requests";
import type { PageOptions } from "../protocol";

/** The headers that the job adds to a request. Their names are in lower case. */
export type Credentials = {
  headersFor(url: URL): Record<string, string>;
  /** For an uploaded page. To it every host is a stranger, so Chromium itself would hold most cookies back. */
  cookiesFor(url: URL): Promise<Record<string, string>>;
};

/** A shorter value is no secret, and would be found in ordinary words. */
const SHORTEST_SECRET = 6;

/** Chromium has a header as UTF-8 text, and the server has one character for each of its bytes. */
export const asHeaderBytes = (text: string): string => Buffer.from(text).toString("latin1");
export const asHeaderText = (bytes: string): string => Buffer.from(bytes, "latin1").toString();

/** A page can repeat a secret in what it throws, logs or asks for. The function that this returns takes them out. */
export function secretHider({ cookies, request_headers }: PageOptions): (text: string) => string {
  const values = [...cookiesIn(cookies), ...headersIn(request_headers)].map(({ value }) => value);
  const spellings = values.flatMap((value) => [value, ...value.split(" "), encodeURIComponent(value.toWellFormed())]);
  const secrets = spellings.filter(({ length }) => length >= SHORTEST_SECRET).sort((a, b) => b.length - a.length);
  return (text) => secrets.reduce((hidden, secret) => hidden.replaceAll(secret, "[secret]"), text);
}

/** The step from http to https leads to the same host. The step back would send a secret in clear. */
function isSameServer(url: URL, address: URL): boolean {
  return url.origin === address.origin || (url.host === address.host && url.protocol === "https:");
}

/** Gives the tab the job's cookies. `address` is that of a page on the web, whose host alone gets headers without a scope. */
export async function applyCredentials(session: CDPSession, options: PageOptions, address?: URL): Promise<Credentials> {
  const cookies = cookiesIn(options.cookies).map(({ http_only, same_site, path = "/", ...rest }) => ({
    ...rest,
    path,
    httpOnly: http_only,
    // Chromium would silently drop a cookie that has None and is not secure.
    sameSite: same_site === "None" && !rest.secure ? undefined : same_site,
  }));
  if (cookies.length > 0) {
    await session.send("Network.setCookies", { cookies }).catch(() => {
      throw invalidOption({ key: "cookies", problem: "ones that a browser accepts" });
    });
  }
  const headers = headersIn(options.request_headers);

  function isMeantFor(url: URL, scope?: string): boolean {
    // Any host could put the name of another into its query.
    if (scope !== undefined) return new RegExp(scope).test(url.origin + url.pathname);
    return !address || isSameServer(url, address);
  }

  return {
    headersFor(url) {
      const meant = headers.filter(({ scope }) => isMeantFor(url, scope));
      return {
        ...(options.user_agent && { "user-agent": options.user_agent }),
        ...Object.fromEntries(meant.map(({ name, value }) => [name.toLowerCase(), asHeaderBytes(value)])),
      };
    },

    async cookiesFor(url): Promise<Record<string, string>> {
      if (cookies.length === 0) return {};
      const found = await session.send("Network.getCookies", { urls: [url.href] });
      const cookie = found.cookies.map(({ name, value }) => `${name}=${value}`).join("; ");
      return cookie ? { cookie: asHeaderBytes(cookie) } : {};
    },
  };
}
