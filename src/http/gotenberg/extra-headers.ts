import { isUtf8 } from "node:buffer";
import { CONNECTION_HEADER } from "../../catalog/options/web-requests";

// Webhooks and downloadFrom both take headers to send, as a JSON object. No message repeats a value: it may be a secret.

const NAME = /^[\w!#$%&'*+.^`|~-]+$/;

export const HEADERS_EXPECTED =
  "a JSON object of header names and their values, which are strings with no control character";

/** Gives the headers by lower-case name, or undefined if they cannot be sent. */
export function parseExtraHeaders(given: unknown): Record<string, string> | undefined {
  if (given === undefined || given === null) return {};
  if (typeof given !== "object" || Array.isArray(given)) return undefined;
  const headers = new Map<string, string>();
  for (const [name, value] of Object.entries(given)) {
    if (!NAME.test(name) || typeof value !== "string" || /(?!\t)\p{Cc}/u.test(value)) return undefined;
    // The connection and the body's framing are the sender's own.
    if (!CONNECTION_HEADER.test(name)) headers.set(name.toLowerCase(), asHeaderBytes(value));
  }
  return Object.fromEntries(headers);
}

/** A header holds bytes, which `fetch` takes and gives as one character each. */
function asHeaderBytes(text: string): string {
  return Buffer.from(text).toString("latin1");
}

/** The text of a header's bytes: UTF-8 if they are that, and otherwise Latin-1. */
export function headerText(bytes: string): string {
  const buffer = Buffer.from(bytes, "latin1");
  return isUtf8(buffer) ? buffer.toString() : bytes;
}
