import { readFileSync } from "node:fs";
import type { CDPSession } from "puppeteer-core";
import { invalidOption } from "../../../catalog/options/accept";
import { ConvertdError } from "../../../core/errors";
import { embeddedPath } from "../../../system/platform";
import type { Site } from "./site";
import type { Tab } from "./tab";

type LoadOptions = { javascript: boolean; media: string; wait_for?: string; width: number; height: number };

/** The functions of embedded/chromium/in-page.js, which says what each does. */
type InPage = {
  hasMatch(selector: string): boolean | "invalid";
  settle(): void;
  survey(): {
    isBlank: boolean;
    isRightToLeft: boolean;
    brokenPictures: string[];
    rareCharacters: string;
    elementCount: number;
    mostRows: number;
    metadata: Record<string, string>;
  };
  prepareForPrint(untitled: string): void;
  addStyle(css: string): void;
  hasScrollingBoxes(): boolean;
  openScrollingBoxes(): number;
  mendRightToLeft(): void;
  replaceLastStyle(css: string): void;
  freezeHeights(): void;
  declaredSheet(): Record<string, string>;
  contentHeight(): number;
  overflow(): number;
};

export type LoadedPage = ReturnType<InPage["survey"]> & {
  session: CDPSession;
  hasDamagedFont: boolean;
  call<Name extends keyof InPage>(name: Name, ...args: Parameters<InPage[Name]>): Promise<ReturnType<InPage[Name]>>;
};

const WAIT_FOR_SECONDS = 30;
const POLL_MS = 20;

/** Scripts often fetch their data after the page has loaded. They count as done once they have been quiet this long. */
const QUIET_MS = 100;
const LONGEST_WAIT_FOR_QUIET_MS = 10_000;

/** How Chromium's log names an address that it refuses without making a request. */
const REFUSED_LOCAL_FILE = /^Not allowed to load local resource: (.*)/;

const DAMAGED_FONT = "Failed to decode downloaded font";

type Traffic = { open: number; lastEnded: number; hasDamagedFont: boolean };

function serve(tab: Tab, site: Site): Traffic {
  const traffic = { open: 0, lastEnded: 0, hasDamagedFont: false };
  let isPageServed = false;
  tab.answerWith(async ({ request, frameId, resourceType }) => {
    if (frameId === tab.frameId && resourceType === "Document") {
      // A page that sends its reader elsewhere stays where it is.
      if (isPageServed) return void (request.url === site.pageUrl || site.leaveOut(request.url));
      isPageServed = true;
      return site.page;
    }
    if (request.method !== "GET") return void site.leaveOut(request.url);
    if (request.url === site.pageUrl) return undefined;
    traffic.open++;
    try {
      return await site.get(request.url, resourceType);
    } finally {
      traffic.open--;
      traffic.lastEnded = Date.now();
    }
  });
  tab.session.on("Log.entryAdded", ({ entry }) => {
    const url = entry.text.includes("ERR_UNKNOWN_URL_SCHEME") ? entry.url : REFUSED_LOCAL_FILE.exec(entry.text)?.[1];
    if (url) site.leaveOut(url);
    if (entry.text.startsWith(DAMAGED_FONT)) traffic.hasDamagedFont = true;
  });
  return traffic;
}

async function navigate({ session, frameId }: Tab, url: string): Promise<void> {
  const stopped = Promise.withResolvers<void>();
  let hasArrived = false;
  session.on("Page.frameNavigated", ({ frame }) => {
    hasArrived ||= frame.url === url;
  });
  // Unlike the load event, this also comes when a script has cut the loading short.
  session.on("Page.frameStoppedLoading", (event) => {
    if (hasArrived && event.frameId === frameId) stopped.resolve();
  });
  const { errorText } = await session.send("Page.navigate", { url });
  if (errorText) throw new ConvertdError("engine_failed", "Chromium could not open the page.", { cause: errorText });
  await stopped.promise;
}

let inPageSource: string | undefined;

/** Our functions run in a world of their own, where the page's scripts cannot replace what they call. */
async function callerIn({ session, frameId }: Tab): Promise<LoadedPage["call"]> {
  inPageSource ??= readFileSync(embeddedPath("chromium/in-page.js"), "utf8");
  const { executionContextId: contextId } = await session.send("Page.createIsolatedWorld", { frameId });
  await session.send("Runtime.evaluate", { expression: inPageSource, contextId });
  return async (name, ...args) => {
    const expression = `inPage.${name}(...${JSON.stringify(args)})`;
    const request = { expression, contextId, awaitPromise: true, returnByValue: true };
    const { result, exceptionDetails } = await session.send("Runtime.evaluate", request);
    if (!exceptionDetails) return result.value;
    throw new ConvertdError("engine_failed", "The page could not be examined.", { cause: result.description });
  };
}

async function waitForElement(call: LoadedPage["call"], selector: string, runsScripts: boolean): Promise<void> {
  const deadline = Date.now() + WAIT_FOR_SECONDS * 1000;
  for (;;) {
    const match = await call("hasMatch", selector);
    if (match === "invalid") throw invalidOption({ key: "wait_for", problem: "a valid CSS selector" });
    if (match) return;
    if (!runsScripts) {
      throw invalidOption({ key: "wait_for", problem: "a selector that the page matches, unless javascript is set" });
    }
    if (Date.now() > deadline) {
      throw new ConvertdError("timeout", `No element matched wait_for within ${WAIT_FOR_SECONDS} seconds.`);
    }
    await Bun.sleep(POLL_MS);
  }
}

async function waitForQuiet(traffic: Traffic, quietMs: number): Promise<void> {
  const started = Date.now();
  const isBusy = (): boolean => traffic.open > 0 || Date.now() - Math.max(started, traffic.lastEnded) < quietMs;
  while (isBusy() && Date.now() - started < LONGEST_WAIT_FOR_QUIET_MS) await Bun.sleep(POLL_MS);
}

export async function setWindowSize(session: CDPSession, width: number, height: number): Promise<void> {
  await session.send("Emulation.setDeviceMetricsOverride", { width, height, deviceScaleFactor: 1, mobile: false });
}

/** Opens the site's page, and waits until its fonts and pictures are there. */
export async function loadPage(tab: Tab, site: Site, options: LoadOptions): Promise<LoadedPage> {
  const { session } = tab;
  const { javascript, media, wait_for, width, height } = options;
  const traffic = serve(tab, site);
  await Promise.all([
    session.send("Emulation.setScriptExecutionDisabled", { value: !javascript }),
    // Set before loading, so that the fonts and pictures of print styles are waited for too.
    session.send("Emulation.setEmulatedMedia", { media }),
    setWindowSize(session, width, height),
  ]);
  await navigate(tab, site.pageUrl);
  const call = await callerIn(tab);
  if (wait_for) await waitForElement(call, wait_for, javascript);
  else if (javascript) await waitForQuiet(traffic, QUIET_MS);
  await call("settle");
  await waitForQuiet(traffic, 0);
  const survey = await call("survey");
  return { ...survey, session, call, hasDamagedFont: traffic.hasDamagedFont };
}
