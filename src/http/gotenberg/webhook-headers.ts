import { randomBytes } from "node:crypto";
import { isHostAllowed } from "../../core/allowed-hosts";
import type { CallbackRequest, Receiver } from "../../core/callbacks";
import { parseJson } from "../api/one-request";
import { HEADERS_EXPECTED, headerText, parseExtraHeaders } from "./extra-headers";
import { Refusal } from "./fields";

export type Webhook = Pick<CallbackRequest, "receivers" | "headers">;

const URL_HEADER = "Gotenberg-Webhook-Url";
const ERROR_URL_HEADER = "Gotenberg-Webhook-Error-Url";
const EVENTS_URL_HEADER = "Gotenberg-Webhook-Events-Url";
const EXTRA_HEADERS_HEADER = "Gotenberg-Webhook-Extra-Http-Headers";

const METHODS = ["POST", "PUT", "PATCH"];
const TRACEPARENT = /^00-(?!0{32})[\da-f]{32}-(?!0{16})[\da-f]{16}-[\da-f]{2}$/;

function refuseHeader(header: string, why: string, status = 400): never {
  throw new Refusal(status, `The header '${header}' ${why}.`);
}

function readMethod(headers: Headers, header: string): string {
  const method = headers.get(header)?.toUpperCase() || "POST";
  return METHODS.includes(method) ? method : refuseHeader(header, `must be one of ${METHODS.join(", ")}`);
}

function readReceiver(
  headers: Headers,
  header: string,
  method: string,
  allowedHosts: readonly string[],
): Receiver | undefined {
  const text = headers.get(header);
  if (!text) return undefined;
  const url = URL.parse(headerText(text));
  if (!url || !["http:", "https:"].includes(url.protocol)) refuseHeader(header, "must be an http or https URL");
  if (url.username || url.password) {
    refuseHeader(header, `must hold no name and password. Put Authorization in ${EXTRA_HEADERS_HEADER}`);
  }
  if (!isHostAllowed(url, allowedHosts)) {
    refuseHeader(header, `names ${url.host}, which is not in webhooks.allowed_hosts`, 403);
  }
  return { url: url.href, method };
}

function readExtraHeaders(headers: Headers): Record<string, string> {
  const text = headers.get(EXTRA_HEADERS_HEADER);
  if (!text) return {};
  const given = parseJson(headerText(text));
  const extra = given === undefined ? undefined : parseExtraHeaders(given);
  return extra ?? refuseHeader(EXTRA_HEADERS_HEADER, `must be ${HEADERS_EXPECTED}`);
}

/** We record no spans, so the caller's W3C trace is passed on as it came. Without one, a new trace begins. */
function traceContext(headers: Headers): Record<string, string> {
  const traceparent = headers.get("traceparent") ?? "";
  if (!TRACEPARENT.test(traceparent)) {
    return { traceparent: `00-${randomBytes(16).toHex()}-${randomBytes(8).toHex()}-00` };
  }
  const tracestate = headers.get("tracestate");
  return { traceparent, ...(tracestate && { tracestate }) };
}

/** Without Gotenberg-Webhook-Url the client waits for its result, and the other headers mean nothing. */
export function readWebhook(headers: Headers, allowedHosts: readonly string[]): Webhook | undefined {
  if (!headers.get(URL_HEADER)) return undefined;
  const receiver = (header: string, method: string): Receiver | undefined =>
    readReceiver(headers, header, method, allowedHosts);
  const result = receiver(URL_HEADER, readMethod(headers, "Gotenberg-Webhook-Method"));
  const error = receiver(ERROR_URL_HEADER, readMethod(headers, "Gotenberg-Webhook-Error-Method"));
  const event = receiver(EVENTS_URL_HEADER, "POST");
  if (!error && !event) refuseHeader(URL_HEADER, `needs ${ERROR_URL_HEADER} or ${EVENTS_URL_HEADER} beside it`);
  return { receivers: { result, error, event }, headers: { ...traceContext(headers), ...readExtraHeaders(headers) } };
}
