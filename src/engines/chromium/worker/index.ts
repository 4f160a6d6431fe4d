import { ConvertdError } from "../../../core/errors";
import { readMarkup } from "../../../readers/page";
import { answerRequests } from "../../../system/answer-requests";
import { warnOfMissingGlyphs } from "../../../system/font-coverage";
import type { Reporter, WorkerEvent } from "../../../system/own-workers";
import type { BrowserReply, BrowserRequest, PageJob } from "../protocol";
import { type Chromium, launchChromium } from "./browser";
import { createDownloads, type Downloads } from "./downloads";
import { loadPage } from "./load";
import { PRINT_WINDOW, printPage } from "./print";
import { takeScreenshot } from "./screenshot";
import { createSite } from "./site";
import type { Tab } from "./tab";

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

async function capture(tab: Tab, job: PageJob, downloads: Downloads, warn: Reporter["warn"]): Promise<void> {
  const options = "print" in job ? job.print : job.screenshot;
  const html = withEndTags(await readMarkup(job.page.path, options.encoding), options.javascript);
  const site = createSite({ ...job, html, encoding: options.encoding, runsScripts: options.javascript }, downloads);
  const page = await loadPage(tab, site, { ...PRINT_WINDOW, ...options });
  if (page.isBlank) {
    const advice = options.javascript ? "" : " Its scripts run only with the option javascript.";
    throw new ConvertdError("nothing_to_convert", `The page shows nothing.${advice} ${site.describeLeftOut()}`.trim());
  }
  if ("print" in job) await printPage(page, site, job, job.print, warn);
  else await takeScreenshot(page, job, job.screenshot);
  if (site.describeLeftOut()) warn("links_ignored", site.describeLeftOut());
  if (page.rareCharacters) await warnOfMissingGlyphs({ warn }, new Set(page.rareCharacters));
  if (page.hasDamagedFont) warn("font_missing", "One of the page's own fonts is damaged, and was replaced.");
  const damaged = page.brokenPictures.filter((url) => url === "data:" || site.hasServed(url)).length;
  if (damaged > 0) warn("images_dropped", `Pictures that are damaged or too large were left out: ${damaged}.`);
}

/** Keeps one Chromium, and in it one unused tab for the next job. */
export async function runWorker(): Promise<void> {
  let chromium: Chromium | undefined;
  let tab: Tab | undefined;
  let downloads = createDownloads();
  let finished: Promise<string[]> = Promise.resolve([]);

  await answerRequests<BrowserRequest, WorkerEvent>(async (request, emit): Promise<BrowserReply> => {
    chromium ??= await launchChromium();
    if ("reset" in request) {
      await tab?.close();
      tab = await chromium.openTab();
      return { needs: [] };
    }
    if ("start" in request) {
      tab ??= await chromium.openTab();
      downloads = createDownloads();
      const work = capture(tab, request.start, downloads, (code, message) => emit({ warning: { code, message } }));
      finished = Promise.race([work, tab.crashed]).then(() => []);
    } else {
      downloads.deliver(request.downloads);
    }
    return { needs: await Promise.race([finished, downloads.nextNeeds()]) };
  });
  await chromium?.close();
}
