import { posix } from "node:path";

/**
 * The page and its assets seem to come from here, though no request is ever sent to it. A name under localhost makes
 * the page a secure context, as a file is, which scripts need for crypto.randomUUID and crypto.subtle.
 */
export const ORIGIN = "http://page.localhost";

export const pathOfName = (name: string): string => posix.join("/", name.toWellFormed().normalize());

export function decodedPath({ pathname }: URL): string {
  try {
    return pathOfName(decodeURIComponent(pathname));
  } catch {
    // A name such as 100%.png is not valid percent-encoding, and means itself.
    return pathOfName(pathname.replaceAll("%20", " "));
  }
}

/** What a message calls an address. Its query and parameters are not shown, because they may hold a token. */
export function shownAddress(url: string): string {
  return url.startsWith(`${ORIGIN}/`) ? decodedPath(new URL(url)).slice(1) : url.replace(/[?#;].*/s, "");
}
