import { readFileSync } from "node:fs";
import type { CDPSession } from "puppeteer-core";
import { parseMediaFeatures } from "../../../catalog/options/web";
import { ConvertdError } from "../../../core/errors";
import { embeddedPath } from "../../../system/platform";
import type { PageOptions } from "../protocol";
import type { Resources } from "./resources";
import type { Site } from "./site";
import type { Tab } from "./tab";
import { serve, type Traffic } from "./traffic";
import { waitAsAsked, waitForFiles } from "./wait";

type LoadOptions = PageOptions & { width: number; height: number; pixel_ratio?: number; to?: string };

export type Box = { x: number; y: number; width: number; height: number };

/** The functions of embedded/chromium/in-page.js, which says what each does. */
type InPage = {
  hasMatch(selector: string): boolean | "invalid";
  boxOf(selector: string): Box;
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
  prepareForPrint(untitled: string, isOnWeb: boolean): void;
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

const CLEAR = { r: 0, g: 0, b: 0, a: 0 };

/** How Chromium reports an error status without a page. The tab is then blank. */
const EMPTY_ERROR_PAGE = "net::ERR_HTTP_RESPONSE_CODE_FAILURE";

async function navigate({ session }: Tab, site: Site): Promise<void> {
  const { errorText } = await session.send("Page.navigate", { url: site.pageUrl });
  site.requirePage();
  if (!errorText || errorText === EMPTY_ERROR_PAGE) return;
  if (!site.isOnWeb)
    throw new ConvertdError("engine_failed", "Chromium could not open the page.", { cause: errorText });
  throw new ConvertdError("page_unreachable", `The address gives nothing that a browser can show (${errorText}).`);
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

export async function setWindowSize(session: CDPSession, width: number, height: number, pixelRatio = 1): Promise<void> {
  const metrics = { width, height, deviceScaleFactor: pixelRatio, mobile: false };
  await session.send("Emulation.setDeviceMetricsOverride", metrics);
}

/** Set before loading, so that the fonts and pictures of print styles are waited for too. */
async function emulate(session: CDPSession, options: LoadOptions): Promise<void> {
  const { javascript, media, media_features, user_agent, transparent, width, height, pixel_ratio, to } = options;
  await Promise.all([
    session.send("Emulation.setScriptExecutionDisabled", { value: !javascript }),
    session.send("Emulation.setEmulatedMedia", { media, features: parseMediaFeatures(media_features ?? "") }),
    setWindowSize(session, width, height, pixel_ratio),
    user_agent && session.send("Emulation.setUserAgentOverride", { userAgent: user_agent }),
    transparent && to !== "jpg" && session.send("Emulation.setDefaultBackgroundColorOverride", { color: CLEAR }),
  ]);
}

async function waitForPage(tab: Tab, traffic: Traffic, options: LoadOptions): Promise<LoadedPage> {
  const { session } = tab;
  const call = await callerIn(tab);
  await waitAsAsked({ session, call, traffic }, options);
  await call("settle");
  await waitForFiles(traffic);
  const survey = await call("survey");
  return { ...survey, session, call, hasDamagedFont: traffic.hasDamagedFont };
}

/** Opens the site's page, and waits until its fonts and pictures are there. */
export async function loadPage(tab: Tab, site: Site, resources: Resources, options: LoadOptions): Promise<LoadedPage> {
  const traffic = serve(tab, site, resources);
  await emulate(tab.session, options);
  await navigate(tab, site);
  for (;;) {
    await traffic.untilLoaded();
    site.requirePage();
    const { moves } = traffic;
    const waiting = waitForPage(tab, traffic, options);
    await waiting.catch(() => undefined);
    // A page on the web may send its reader on. All is then done again for the next page.
    if (traffic.moves !== moves) continue;
    traffic.isStaying = true;
    return waiting;
  }
}
