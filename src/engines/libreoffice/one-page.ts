import { pagesInWords, selectPages } from "../../catalog/page-selection";
import type { ExportTask, OpenDocument } from "./document";
import { indexed, properties } from "./uno";

// Finds the one page that a picture is to show, so that no other is exported.

/** The slides that print, by their numbers among all the slides. */
async function shownSlides({ options }: ExportTask, { uno, document }: OpenDocument): Promise<number[]> {
  const shown: number[] = [];
  let number = 0;
  for await (const slide of indexed(uno, await uno.call(document, "getDrawPages"))) {
    number++;
    if (options.hidden_slides || (await uno.get<boolean>(slide, "Visible"))) shown.push(number);
  }
  return shown;
}

/** Counts as the PDF export does, without the blank pages that Writer puts before a chapter. */
async function countPages({ uno, document }: OpenDocument): Promise<number> {
  const toolkit = await uno.call(uno.serviceManager, "createInstance", "com.sun.star.awt.Toolkit");
  const settings = properties({
    RenderDevice: await uno.call(toolkit, "createScreenCompatibleDevice", 1, 1),
    View: await uno.call(document, "getCurrentController"),
    IsSkipEmptyPages: true,
  });
  return uno.call<number>(document, "getRendererCount", document, settings);
}

/** `number` is what LibreOffice calls the page, and `isOnly` says that the document has no other. */
export type ChosenPage = { number: number; isOnly: boolean };

/** The first page of the range. Pages are numbered as in the PDF of the whole document. */
export async function choosePage(task: ExportTask, open: OpenDocument): Promise<ChosenPage> {
  const slides = open.kind === "slides" ? await shownSlides(task, open) : undefined;
  if (task.isPreview) return { number: slides?.[0] ?? 1, isOnly: false };
  const count = slides?.length ?? Math.max(1, await countPages(open));
  const pages = selectPages(task.options.page_range, count);
  const [page = 1] = pages;
  if (pages.length > 1) {
    const message = `Only page ${page} was converted, out of ${pagesInWords(pages.length)}. The zip target gives all.`;
    task.warn("pages_dropped", message);
  }
  return { number: slides?.[page - 1] ?? page, isOnly: count === 1 };
}
