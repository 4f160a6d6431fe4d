import { timingSafeEqual } from "node:crypto";
import { ConvertdError } from "../core/errors";
import { SECOND_MS } from "../core/units";

/** What a URL allows. A PUT has an empty `filename`, and a GET a `size` of 0. */
export type Grant = { method: "PUT" | "GET"; object: string; mime: string; size: number; filename: string };

/** The signature leaves out the host and whatever precedes `/storage`, because a reverse proxy may change both. */
function signature(secret: Uint8Array, grant: Grant, expires: number): string {
  const signed = JSON.stringify([
    "storage",
    grant.method,
    grant.object,
    grant.mime,
    grant.size,
    grant.filename,
    expires,
  ]);
  return new Bun.CryptoHasher("sha256", secret).update(signed).digest("hex");
}

/** Also escapes quotes and brackets, so that the URL survives a shell or a chat window. */
function escaped(text: string): string {
  return encodeURIComponent(text).replace(/['()!]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
}

export function signUrl(secret: Uint8Array, grant: Grant, baseUrl: string, expiresInSeconds: number): string {
  const expires = Math.ceil(Date.now() / SECOND_MS + expiresInSeconds);
  const bound = grant.method === "PUT" ? `size=${grant.size}` : `filename=${escaped(grant.filename)}`;
  const query = `type=${escaped(grant.mime)}&${bound}&expires=${expires}&signature=${signature(secret, grant, expires)}`;
  return `${baseUrl}/storage/${grant.object}?${query}`;
}

export function verifyUrl(secret: Uint8Array, method: Grant["method"], url: string): Grant {
  const { pathname, searchParams: query } = new URL(url);
  const grant: Grant = {
    method,
    object: /\/storage\/([0-9a-f]{64,})$/.exec(pathname)?.[1] ?? "",
    mime: query.get("type") ?? "",
    size: Number(query.get("size")),
    filename: query.get("filename") ?? "",
  };
  const expires = Number(query.get("expires"));
  const expected = Buffer.from(signature(secret, grant, expires));
  const given = Buffer.from(query.get("signature") ?? "");
  if (given.length !== expected.length || !timingSafeEqual(given, expected)) {
    const advice = "Use it exactly as it was returned: PUT to an upload URL, GET a download URL.";
    throw new ConvertdError("invalid_signature", `The URL's signature does not match. ${advice}`);
  }
  if (Date.now() > expires * SECOND_MS) {
    throw new ConvertdError("invalid_signature", "The URL has expired. Ask for a new one.");
  }
  return grant;
}
