import { ConvertdError, hasCode } from "../../../core/errors";
import { readMarkup } from "../../../readers/page";
import { answerRequests } from "../../../system/answer-requests";
import { warnOfMissingGlyphs } from "../../../system/font-coverage";
import type { Reporter, WorkerEvent } from "../../../system/own-workers";
import type { BrowserReply, BrowserRequest, PageJob, PageOptions } from "../protocol";
import { readAddress } from "./address";
import { type Chromium, launchChromium } from "./browser";
import { startChecks } from "./checks";
import { applyCredentials, secretHider } from "./credentials";
import { createDownloads, type Downloads } from "./downloads";
import { loadPage } from "./load";
import { PRINT_WINDOW, printPage } from "./print";
import { createResources, type Resources } from "./resources";
import { requirePossibleSize, takeScreenshot } from "./screenshot";
import { createSite, type Site } from "./site";
import type { Tab } from "./tab";
import { createWebSite } from "./web-site";

/**
 * A browser reads `<script/>` as a start tag, which then swallows the page, and `<a/>` as a link to all that follows.
 * A page with scripts to run is mended only if it is XHTML, because their strings may hold such tags.
 */
function withEndTags(html: string, runsScripts: boolean): string {
  const isXhtml = /^\s*<\?xml\s/.test(html);
  if (isXhtml)
    return html.replace(/<(script|title|style|iframe|textarea|a|div|span)(\s[^<>]*["'\s])?\/>/gi, "<$1$2></$1>");
  return runsScripts
    ? html
    : html.replace(/<(script|title|style|iframe|textarea)(\s[^<>]*["'\s])?\/>/gi, "<$1$2></$1>");
}

const optionsOf = (job: PageJob): PageOptions => ("print" in job ? job.print : job.screenshot);

async function siteOf(
  tab: Tab,
  job: PageJob,
  options: PageOptions,
  downloads: Downloads,
  resources: Resources,
): Promise<Site> {
  const { encoding, javascript, from_address } = options;
  const address = from_address ? await readAddress(job.page.path) : undefined;
  const credentials = await applyCredentials(tab.session, options, address);
  const visit = { downloads, credentials, resources, runsScripts: javascript };
  if (address) return createWebSite(address, visit, options.fail_on_status, createSite(job, visit));
  const html = withEndTags(await readMarkup(job.page.path, encoding), javascript);
  return createSite({ ...job, html, encoding }, visit);
}

async function capture(tab: Tab, job: PageJob, downloads: Downloads, warn: Reporter["warn"]): Promise<void> {
  const options = optionsOf(job);
  if ("screenshot" in job) requirePossibleSize(job.screenshot, job, job.screenshot);
  const resources = createResources();
  const site = await siteOf(tab, job, options, downloads, resources);
  const requireChecks = await startChecks(tab.session, resources, options);
  const page = await loadPage(tab, site, resources, { ...PRINT_WINDOW, ...options }).catch((error) => {
    // A script that broke is the likely reason why a page never became ready.
    if (hasCode(error, "timeout")) requireChecks();
    throw error;
  });
  requireChecks();
  if (page.isBlank && !options.allow_blank) {
    const advice = options.javascript ? "" : " Its scripts run only with the option javascript.";
    throw new ConvertdError(
      "nothing_to_convert",
      `The page shows nothing.${advice} ${resources.describeLeftOut()}`.trim(),
    );
  }
  if ("print" in job) await printPage(page, site, job, job.print, warn);
  else await takeScreenshot(page, job, job.screenshot);
  requireChecks();
  if (resources.describeLeftOut()) warn("links_ignored", resources.describeLeftOut());
  if (page.rareCharacters) await warnOfMissingGlyphs({ warn }, new Set(page.rareCharacters));
  if (page.hasDamagedFont) warn("font_missing", "One of the page's own fonts is damaged, and was replaced.");
  const damaged = page.brokenPictures.filter((url) => url === "data:" || resources.hasServed(url)).length;
  if (damaged > 0) warn("images_dropped", `Pictures that are damaged or too large were left out: ${damaged}.`);
}

/** Keeps one Chromium, and in it one unused tab for the next job. */
export async function runWorker(): Promise<void> {
  let chromium: Chromium | undefined;
  let tab: Tab | undefined;
  let downloads = createDownloads();
  let finished = Promise.resolve();
  let isDone = false;

  function start(openTab: Tab, job: PageJob, warn: Reporter["warn"]): void {
    const hide = secretHider(optionsOf(job));
    downloads = createDownloads();
    isDone = false;
    const work = capture(openTab, job, downloads, (code, message) => warn(code, hide(message)));
    finished = Promise.race([work, openTab.crashed]).then(
      () => {
        isDone = true;
      },
      (error) => {
        throw error instanceof ConvertdError
          ? new ConvertdError(error.code, hide(error.message), error.details)
          : error;
      },
    );
  }

  await answerRequests<BrowserRequest, WorkerEvent>(async (request, emit): Promise<BrowserReply> => {
    chromium ??= await launchChromium();
    if ("reset" in request) {
      await tab?.close();
      tab = await chromium.openTab();
      return { needs: [], isDone: true };
    }
    if ("start" in request) {
      tab ??= await chromium.openTab();
      start(tab, request.start, (code, message) => emit({ warning: { code, message } }));
    } else {
      downloads.deliver(request.downloads);
    }
    await Promise.race([finished, downloads.whenWanted()]);
    return { needs: downloads.takeNeeds(), isDone };
  });
  await chromium?.close();
}
