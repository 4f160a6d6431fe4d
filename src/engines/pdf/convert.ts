import { link } from "node:fs/promises";
import type { Task } from "../../catalog/engine";
import type { Kit } from "./kit";
import { type OpenPdf, openRendering, openUpload } from "./open";
import type { PageFormat } from "./page-image";
import type { Rendering } from "./render";
import { rewritePdf } from "./rewrite";
import { pagesInWords, selectPages } from "./selection";

const SECONDS_PER_PAGE = { text: 0.2, image: 2 };
const USUAL_DPI = 150;

const rangeOf = (task: Task): string | undefined => task.options.page_range?.toString();

/** Undefined when that is every page, once and in order. */
function pagesToKeep(task: Task, { pageCount }: OpenPdf): number[] | undefined {
  const pages = selectPages(rangeOf(task), pageCount);
  return pages.length === pageCount && pages.every((page, at) => page === at + 1) ? undefined : pages;
}

async function toPdf(kit: Kit, task: Task, path: string): Promise<void> {
  const uploaded = !task.inputMadeHere;
  const open = uploaded ? openUpload : rangeOf(task) ? openRendering : undefined;
  const pdf = await open?.(kit, task, path);
  const from = pdf?.path ?? path;
  const rewrite = {
    keep: pdf && pagesToKeep(task, pdf),
    strip: uploaded && !task.preserveMetadata,
    linearize: task.options.linearize === true,
    password: task.options.password?.toString(),
  };
  if (from !== path || Object.values(rewrite).some(Boolean)) return rewritePdf(kit, task, from, task.output, rewrite);
  return link(path, task.output);
}

function renderingOf(kit: Kit, { options, target }: Task, pages: number[]): Rendering {
  return {
    pages,
    format: (target === "zip" ? options.image_format : target) as PageFormat,
    dpi: Number(options.dpi),
    quality: Number(target === "zip" ? options.jpeg_quality : options.quality),
    grayscale: options.grayscale === true,
    threads: kit.threads(),
    maxMegapixels: kit.maxMegapixels,
  };
}

export async function convertPdf(kit: Kit, task: Task): Promise<void> {
  const path = task.input;
  if (task.target === "pdf") return toPdf(kit, task, path);
  const pdf = await (task.inputMadeHere ? openRendering : openUpload)(kit, task, path);
  const pages = selectPages(rangeOf(task), pdf.pageCount);
  const files = { input: pdf.path, output: task.output };
  if (task.target === "txt") {
    task.extendTimeout(pages.length * SECONDS_PER_PAGE.text);
    return kit.runStep("pdfText", task, files, { pages });
  }
  if (task.target === "zip") {
    const rendering = renderingOf(kit, task, pages);
    task.extendTimeout(pages.length * SECONDS_PER_PAGE.image * Math.max(1, rendering.dpi / USUAL_DPI));
    return kit.runStep("pdfPageZip", task, files, rendering);
  }
  if (pages.length > 1) {
    const message = `Only page ${pages[0]} was converted, out of ${pagesInWords(pages.length)}. The zip target gives all.`;
    task.warn("pages_dropped", message);
  }
  return kit.runStep("pdfPageImage", task, files, renderingOf(kit, task, pages.slice(0, 1)));
}

/** The upload as LibreOffice should import it: decrypted, with only the pages asked for and the metadata allowed. */
export async function preparePdf(kit: Kit, task: Task): Promise<void> {
  const pdf = await openUpload(kit, task, task.input);
  const keep = pagesToKeep(task, pdf);
  task.extendTimeout((keep?.length ?? pdf.pageCount) * SECONDS_PER_PAGE.image);
  await rewritePdf(kit, task, pdf.path, task.output, { keep, strip: !task.preserveMetadata });
}
