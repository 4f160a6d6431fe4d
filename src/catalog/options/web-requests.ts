import { option } from "./spec";

// What a page's requests carry, and which of their answers fail the job.

export type Cookie = {
  name: string;
  value: string;
  domain: string;
  path?: string;
  secure?: boolean;
  http_only?: boolean;
  same_site?: (typeof SAME_SITE_VALUES)[number];
};

/** `scope` is a regular expression for the addresses that get the header. */
export type RequestHeader = { name: string; value: string; scope?: string };

export const SAME_SITE_VALUES = ["Strict", "Lax", "None"] as const;

/** An exception that no script catches, and the kinds of message that a script can write to the console. */
export const CONSOLE_KINDS = ["exception", "error", "warning", "assert", "info", "log", "debug"] as const;

/** These describe the connection, which is the server's own. */
export const CONNECTION_HEADER =
  /^(host|connection|keep-alive|upgrade|te|trailer|expect|transfer-encoding|content-length|accept-encoding|proxy-.*)$/i;

const MAX_LIST_LENGTH = 64_000;
const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;
const HEADER_VALUE = /^[\t\P{Cc}]*$/u;
const HOST_NAME = /^([\p{L}\p{N}_.-]+|\[[\da-f:]+\])$/iu;

type Checks = Record<string, (value: unknown) => boolean>;

const isText = (pattern: RegExp) => (value: unknown) => typeof value === "string" && pattern.test(value);
const optional = (check: Checks[string]) => (value: unknown) => value === undefined || check(value);
const isSwitch = optional((value) => typeof value === "boolean");

/** The pattern is only compiled here. It is run in the sandbox, where a slow one holds up nothing else. */
function isPattern(value: unknown): boolean {
  try {
    return typeof value === "string" && value !== "" && Boolean(new RegExp(value));
  } catch {
    return false;
  }
}

const COOKIE_CHECKS: Checks = {
  name: isText(/^[^\p{Cc}\s;=]+$/u),
  value: isText(/^[^\p{Cc};]*$/u),
  domain: isText(HOST_NAME),
  path: optional(isText(/^\/[^\p{Cc};]*$/u)),
  secure: isSwitch,
  http_only: isSwitch,
  same_site: optional((value) => SAME_SITE_VALUES.some((known) => known === value)),
};

const HEADER_CHECKS: Checks = {
  name: (name) => isText(TOKEN)(name) && !CONNECTION_HEADER.test(String(name)),
  value: isText(HEADER_VALUE),
  scope: optional(isPattern),
};

/** What is wrong with a JSON list of objects. It never repeats a value, since those are secret. */
function faultInList(text: string, checks: Checks): string | undefined {
  if (text.length > MAX_LIST_LENGTH) return `it has over ${MAX_LIST_LENGTH} characters`;
  let list: unknown;
  try {
    list = JSON.parse(text);
  } catch {
    return "it is not JSON";
  }
  if (!Array.isArray(list)) return "it is not a list";
  for (const [at, entry] of list.entries()) {
    if (typeof entry !== "object" || entry === null) return `entry ${at + 1} is not an object`;
    if (Object.keys(entry).some((key) => !Object.hasOwn(checks, key))) return `entry ${at + 1} has an unknown key`;
    const [wrong] = Object.entries(checks).find(([key, check]) => !check(entry[key])) ?? [];
    if (wrong) return `the ${wrong} of entry ${at + 1} is missing or not allowed`;
  }
  return undefined;
}

export const faultInCookies = (text: string): string | undefined => faultInList(text, COOKIE_CHECKS);
export const faultInHeaders = (text: string): string | undefined => faultInList(text, HEADER_CHECKS);

/** These two read a value that its option has accepted. */
export const cookiesIn = (text = "[]"): Cookie[] => JSON.parse(text);
export const headersIn = (text = "[]"): RequestHeader[] => JSON.parse(text);

export function wordsIn(list = ""): string[] {
  return list
    .toLowerCase()
    .split(/[\s,]+/)
    .filter(Boolean);
}

/** Reads a list such as `404,500-599`, or the word `none`. */
export function parseStatuses(text = "none"): { first: number; last: number }[] | undefined {
  if (text.trim().toLowerCase() === "none") return [];
  const spans = wordsIn(text).map((word) => {
    const [, first, last = first] = /^([1-9]\d\d)(?:-([1-9]\d\d))?$/.exec(word) ?? [];
    return { first: Number(first), last: Number(last) };
  });
  return spans.length > 0 && spans.every(({ first, last }) => first <= last) ? spans : undefined;
}

export const COOKIES = option({
  key: "cookies",
  label: "Cookies",
  group: "Requests",
  help: "A JSON list of objects with name, value and domain, and perhaps path, secure, http_only and same_site.",
  type: "string",
  secret: true,
  check(value) {
    const fault = faultInCookies(value);
    return fault && `a JSON list of cookies, each with name, value and domain, but ${fault}`;
  },
});

export const REQUEST_HEADERS = option({
  key: "request_headers",
  label: "Request headers",
  group: "Requests",
  help: "A JSON list of objects with name and value, and perhaps scope, a regular expression for the addresses that get it.",
  type: "string",
  secret: true,
  check(value) {
    const fault = faultInHeaders(value);
    return fault && `a JSON list of headers, each with name and value, but ${fault}`;
  },
});

export const USER_AGENT = option({
  key: "user_agent",
  label: "User agent",
  group: "Requests",
  help: "The browser's name, for servers and for the page's scripts.",
  type: "string",
  check: (value) => (/^[ -~]{1,1000}$/.test(value) ? undefined : "one line of at most 1000 ASCII characters"),
});

const STATUSES = {
  group: "Checks",
  type: "string",
  check: (value: string) => (parseStatuses(value) ? undefined : "HTTP statuses such as 404,500-599, or none"),
} as const;

export const FAIL_ON_STATUS = option({
  ...STATUSES,
  key: "fail_on_status",
  label: "Fail on status",
  help: "Fails if the page itself is answered with one of these, such as 404,500-599. Also takes none.",
  default: "400-599",
});

export const FAIL_ON_RESOURCE_STATUS = option({
  ...STATUSES,
  key: "fail_on_resource_status",
  label: "Fail on a resource's status",
  help: "Fails if anything that the page loads is answered with one of these, such as 404,500-599.",
});

export const IGNORE_STATUS_OF = option({
  key: "ignore_status_of",
  label: "Ignore the status of",
  group: "Checks",
  help: "Domains, with commas between them. fail_on_resource_status passes over them and their subdomains.",
  type: "string",
  check: (value) =>
    value.length <= MAX_LIST_LENGTH && wordsIn(value).every((word) => HOST_NAME.test(word))
      ? undefined
      : "domains such as example.org,example.net",
});

export const FAIL_ON_MISSING = option({
  key: "fail_on_missing",
  label: "Fail on a missing resource",
  group: "Checks",
  help: "Fails if something that the page loads is no asset, and no server answers for it.",
  type: "boolean",
});

export const FAIL_ON_CONSOLE = option({
  key: "fail_on_console",
  label: "Fail on the console",
  group: "Checks",
  help: `Fails if the browser's console gets one of these, with commas between them: ${CONSOLE_KINDS.join(", ")}.`,
  type: "string",
  check: (value) =>
    wordsIn(value).every((word) => CONSOLE_KINDS.some((kind) => kind === word))
      ? undefined
      : `some of ${CONSOLE_KINDS.join(", ")}`,
});

export const REQUEST_OPTIONS = [
  COOKIES,
  REQUEST_HEADERS,
  USER_AGENT,
  FAIL_ON_RESOURCE_STATUS,
  IGNORE_STATUS_OF,
  FAIL_ON_MISSING,
  FAIL_ON_CONSOLE,
] as const;
