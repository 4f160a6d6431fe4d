import { faultInCookies, faultInHeaders, SAME_SITE_VALUES } from "../../../catalog/options/web-requests";
import { readJsonList, readJsonObject, refuse } from "../fields";
import { type Form, type FromField, from } from "../route";

// The fields about a page's requests and their answers.

const SCOPE = /;\s*scope\s*=/i;
/** Go's patterns may start with flags, as in `(?i)abc`. JavaScript writes that as `(?i:abc)`. */
const LEADING_FLAGS = /^\(\?([ims]+)\)(.*)$/s;

export function readTexts(form: Form, field: string): string[] {
  const list = readJsonList(form, field) ?? [];
  return list.every((entry) => typeof entry === "string") ? list : refuse(field, "must be a JSON list of strings");
}

/** Go matches the keys of JSON in any case, so clients send `Name` and `httponly` too. These are all in lower case. */
export function readObjects(form: Form, field: string): Record<string, unknown>[] {
  return (readJsonList(form, field) ?? []).map((entry) => {
    if (typeof entry !== "object" || entry === null) refuse(field, "must be a JSON list of objects");
    return Object.fromEntries(Object.entries(entry).map(([key, value]) => [key.toLowerCase(), value]));
  });
}

export function cookiesOption(form: Form): FromField {
  const cookies = readObjects(form, "cookies").map(({ name, value, domain, path, secure, httponly, samesite }) => ({
    name,
    value,
    // A cookie belongs to every port of its host.
    domain: typeof domain === "string" ? domain.replace(/:\d+$/, "") : domain,
    path: path || undefined,
    secure: secure ?? undefined,
    http_only: httponly ?? undefined,
    same_site: SAME_SITE_VALUES.find((known) => known.toLowerCase() === String(samesite ?? "").toLowerCase()),
  }));
  const text = JSON.stringify(cookies);
  const fault = faultInCookies(text);
  if (fault) refuse("cookies", `must list cookies with a name, a value and a domain, but ${fault}`);
  return from("cookies", cookies.length > 0 ? text : undefined);
}

/** A value may end in `;scope=` and a regular expression. */
export function headersOption(form: Form, authorization?: string): FromField {
  const field = "extraHttpHeaders";
  const headers = Object.entries(readJsonObject(form, field) ?? {}).map(([name, given]) => {
    if (typeof given !== "string") refuse(field, "must be a JSON object whose values are strings");
    const mark = SCOPE.exec(given);
    if (!mark) return { name, value: given };
    const scope = given.slice(mark.index + mark[0].length).trim();
    return { name, value: given.slice(0, mark.index).trim(), scope: scope.replace(LEADING_FLAGS, "(?$1:$2)") };
  });
  const fault = faultInHeaders(JSON.stringify(headers));
  if (fault) refuse(field, `must hold headers that a page may send, but ${fault}`);
  if (authorization) headers.unshift({ name: "Authorization", value: authorization });
  return from(field, headers.length > 0 ? JSON.stringify(headers) : undefined);
}

/** A code that ends in 99 stands for its whole hundred. A number that is no status matches nothing. */
export function statusesOption(form: Form, field: string): FromField {
  const codes = readJsonList(form, field);
  if (!codes) return from(field, undefined);
  if (!codes.every(Number.isInteger)) refuse(field, "must be a JSON list of integers");
  const spans = [...new Set(codes.map(Number))]
    .filter((code) => code >= 100 && code <= 999)
    .map((code) => (code % 100 === 99 ? `${code - 99}-${code}` : code));
  return from(field, spans.join() || "none");
}

/** An entry may have a scheme, a port, a path or a leading `*.`, none of which counts. */
export function ignoredDomainsOption(form: Form): FromField {
  const field = "ignoreResourceHttpStatusDomains";
  const domains = readTexts(form, field).flatMap((entry) => {
    const bare = entry.trim().replace(/^([a-z]+:\/\/)?(\*?\.)?/i, "");
    return URL.parse(`http://${bare}`)?.hostname ?? [];
  });
  return from(field, domains.join() || undefined);
}
