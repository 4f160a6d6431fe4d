import type { CDPSession, Protocol } from "puppeteer-core";
import { parseStatuses, wordsIn } from "../../../catalog/options/web-requests";
import { ConvertdError } from "../../../core/errors";
import { printable } from "../../../core/spelling";
import type { PageOptions } from "../protocol";
import { secretHider } from "./credentials";
import { listed, type Resources, shortName } from "./resources";

// The options that make a job fail because of what its page did.

const MOST_MESSAGES = 100;
const LONGEST_MESSAGE = 160;

export function isAmong(status: number, statuses: string | undefined): boolean {
  return parseStatuses(statuses)?.some(({ first, last }) => status >= first && status <= last) ?? false;
}

/** An error's description goes on with its stack, whose addresses may hold tokens. */
export function textOfValue({ value, description = "" }: Protocol.Runtime.RemoteObject): string {
  return value === undefined ? (description.split("\n    at ", 1)[0] ?? "") : String(value);
}

async function watchConsole(session: CDPSession, options: PageOptions): Promise<Set<string>> {
  const kinds = wordsIn(options.fail_on_console);
  const messages = new Set<string>();
  if (kinds.length === 0) return messages;
  const hide = secretHider(options);
  function note(kind: string, text: string): void {
    if (!kinds.includes(kind) || messages.size >= MOST_MESSAGES) return;
    // A secret that is cut short could no longer be found.
    messages.add(`[${kind}] ${printable(hide(text).slice(0, LONGEST_MESSAGE))}`);
  }
  session.on("Runtime.exceptionThrown", ({ exceptionDetails: { exception, text } }) => {
    note("exception", exception ? textOfValue(exception) : text);
  });
  session.on("Runtime.consoleAPICalled", ({ type, args }) => note(type, args.map(textOfValue).join(" ")));
  await session.send("Runtime.enable");
  return messages;
}

function badStatuses({ statuses }: Resources, { fail_on_resource_status, ignore_status_of }: PageOptions): string[] {
  if (!fail_on_resource_status) return [];
  const domains = wordsIn(ignore_status_of);
  const isIgnored = (url: string): boolean =>
    domains.some((domain) => `.${new URL(url).hostname}`.endsWith(`.${domain}`));
  return [...statuses]
    .filter(([url, status]) => isAmong(status, fail_on_resource_status) && !isIgnored(url))
    .map(([url, status]) => `${shortName(url)} (${status})`);
}

function fail(option: string, what: string, names: Iterable<string>): never {
  throw new ConvertdError("page_check_failed", `${option} is set, and ${what}: ${listed(names)}.`);
}

/** Call it before the page loads. The function that it returns throws if a check has failed so far. */
export async function startChecks(
  session: CDPSession,
  resources: Resources,
  options: PageOptions,
): Promise<() => void> {
  const messages = await watchConsole(session, options);
  return () => {
    const refused = badStatuses(resources, options);
    if (refused.length > 0) fail("fail_on_resource_status", "the page's resources were answered so", refused);
    if (options.fail_on_missing && resources.unanswered.size > 0) {
      fail("fail_on_missing", "the page could not load", resources.unanswered);
    }
    if (messages.size > 0) fail("fail_on_console", "the page's console shows", messages);
  };
}
