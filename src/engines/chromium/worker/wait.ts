import type { CDPSession } from "puppeteer-core";
import { invalidOption } from "../../../catalog/options/accept";
import { ConvertdError } from "../../../core/errors";
import { printable } from "../../../core/spelling";
import { SECOND_MS } from "../../../core/units";
import type { PageOptions } from "../protocol";
import { textOfValue } from "./checks";
import { FEW_REQUESTS, type Traffic } from "./traffic";

type Page = {
  session: CDPSession;
  traffic: Traffic;
  call(name: "hasMatch", selector: string): Promise<boolean | "invalid">;
};

const WAIT_FOR_SECONDS = 30;
const POLL_MS = 20;
const LONGEST_WAIT_FOR_FILES_MS = 10_000;

/** Scripts often fetch their data after the page has loaded. Each says how long they must rest, and when to give up. */
const NETWORK_WAITS = {
  brief: { restMs: 20, longestMs: 1000 },
  quiet: { restMs: 100, longestMs: 10_000 },
  almost_idle: { restMs: 500, longestMs: 30_000 },
  idle: { restMs: 500, longestMs: 30_000 },
};

/** Resolves to false if the time ran out. */
async function poll(longestMs: number, isReady: () => boolean | Promise<boolean>): Promise<boolean> {
  const deadline = Date.now() + longestMs;
  while (!(await isReady())) {
    if (Date.now() > deadline) return false;
    await Bun.sleep(POLL_MS);
  }
  return true;
}

async function waitForNetwork(traffic: Traffic, kind: keyof typeof NETWORK_WAITS): Promise<void> {
  const { restMs, longestMs } = NETWORK_WAITS[kind];
  const started = kind === "brief" ? 0 : Date.now();
  await poll(longestMs, () => {
    const [mostOpen, lastBusy] = kind === "almost_idle" ? [FEW_REQUESTS, traffic.lastCrowded] : [0, traffic.lastEnded];
    return traffic.open <= mostOpen && Date.now() - Math.max(started, lastBusy) >= restMs;
  });
}

async function waitForElement({ call }: Page, selector: string, runsScripts: boolean): Promise<void> {
  const hasMatched = await poll(WAIT_FOR_SECONDS * SECOND_MS, async () => {
    const match = await call("hasMatch", selector);
    if (match === "invalid") throw invalidOption({ key: "wait_for", problem: "a valid CSS selector" });
    if (match || runsScripts) return match;
    throw invalidOption({ key: "wait_for", problem: "a selector that the page matches, unless javascript is set" });
  });
  if (!hasMatched)
    throw new ConvertdError("timeout", `No element matched wait_for within ${WAIT_FOR_SECONDS} seconds.`);
}

/** Unlike our own functions, the expression runs among the page's variables. A promise is waited for. */
async function isTrue(session: CDPSession, expression: string): Promise<boolean> {
  const { result, exceptionDetails } = await session.send("Runtime.evaluate", { expression, awaitPromise: true });
  if (!exceptionDetails) return Boolean(result.value ?? result.objectId);
  const thrown = printable(textOfValue(exceptionDetails.exception ?? result));
  throw invalidOption({ key: "wait_until", problem: `an expression that can be evaluated, but it threw ${thrown}` });
}

async function waitForExpression({ session }: Page, expression: string): Promise<void> {
  const longestMs = WAIT_FOR_SECONDS * SECOND_MS;
  const timeUp = Promise.withResolvers<boolean>();
  const timer = setTimeout(timeUp.resolve, longestMs, false);
  const polling = poll(longestMs, () => isTrue(session, expression));
  if (await Promise.race([polling, timeUp.promise]).finally(() => clearTimeout(timer))) return;
  throw new ConvertdError("timeout", `wait_until did not become true within ${WAIT_FOR_SECONDS} seconds.`);
}

/** Waits for all that the options ask for: the network, then the seconds, the expression and the element. */
export async function waitAsAsked(page: Page, options: PageOptions): Promise<void> {
  const { javascript, wait_for, wait_until, wait_seconds, wait_for_network } = options;
  const usualWait = javascript && !wait_for && !wait_until ? "quiet" : undefined;
  const network = wait_for_network ?? usualWait;
  if (network) await waitForNetwork(page.traffic, network);
  if (wait_seconds) await Bun.sleep(wait_seconds * SECOND_MS);
  if (wait_until) await waitForExpression(page, wait_until);
  if (wait_for) await waitForElement(page, wait_for, javascript);
}

export async function waitForFiles(traffic: Traffic): Promise<void> {
  await poll(LONGEST_WAIT_FOR_FILES_MS, () => traffic.openFiles === 0);
}
