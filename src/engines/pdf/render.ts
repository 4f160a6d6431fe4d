import { copyFile, rm } from "node:fs/promises";
import { join } from "node:path";
import type { LocalFile, ProducedFile } from "../../catalog/engine";
import type { OptionsFor } from "../../catalog/operations/operation";
import type { EXTRACT_PDF_TEXT, RENDER_PAGE, RENDER_THUMBNAILS } from "../../catalog/operations/pdf";
import { OCR_PDF } from "../../catalog/operations/pdf-edits";
import { WEB_QUALITY } from "../../catalog/options/pictures";
import { MB } from "../../core/units";
import type { PdfContext } from "./context";
import { type OpenPdf, openPdf } from "./open";
import { pagesToKeep } from "./rewrite";
import { pagesInWords, selectPages } from "./selection";
import type { Rendering } from "./worker/render";

const SECONDS_PER_PAGE = { text: 0.2, image: 2 };
const EXTRACTION_SHARE = 0.1;
const USUAL_DPI = 150;
const MOST_FIELDS_NAMED = 5;

/** With `languages`, scanned pages are read too. */
export async function extractText(
  file: LocalFile,
  { page_range, languages, for_markdown }: OptionsFor<typeof EXTRACT_PDF_TEXT> & { languages?: string },
  context: PdfContext,
): Promise<ProducedFile[]> {
  const pdf = await openPdf(file, context, "other format");
  const pages = selectPages(page_range, pdf.pageCount);
  context.extendTimeout(pages.length * SECONDS_PER_PAGE.text);
  const output = join(context.workDir, "output.txt");
  const files = { input: pdf.path, output };
  const wanted = { pages, placeholder: pdf.placeholder, marksPages: for_markdown };
  // Until it is known that no page needs OCR, the text that is there is only a small part of the work.
  const first = languages
    ? { ...context, progress: (fraction: number) => context.progress(fraction * EXTRACTION_SHARE) }
    : context;
  const scans = await context.inSandbox("extractText", first, files, {
    ...wanted,
    findsScans: languages !== undefined,
  });
  if (languages && scans.length > 0) {
    context.extendTimeout(scans.length * (OCR_PDF.secondsPerPage ?? 0));
    await rm(output);
    const progress = (fraction: number): void => context.progress(EXTRACTION_SHARE + fraction * (1 - EXTRACTION_SHARE));
    const recognition = { languages, ...renderingLimits(context) };
    await context.inSandbox("extractTextWithScans", { ...context, progress }, files, { ...wanted, scans, recognition });
  }
  const text: ProducedFile = { path: output, format: "txt" };
  return for_markdown ? [text, await copyOfPages(pdf, page_range, context)] : [text];
}

async function copyOfPages(pdf: OpenPdf, range: string | undefined, context: PdfContext): Promise<ProducedFile> {
  const output = join(context.workDir, "pages.pdf");
  const keep = pagesToKeep(range, pdf);
  const changes = { keep, pageCount: pdf.pageCount, stripMetadata: false, isUpload: false };
  // What these pages lose as a PDF is no loss to their text.
  const quiet = { ...context, warn: () => undefined };
  if (keep) await context.inSandbox("rewritePdf", quiet, { input: pdf.path, output }, changes);
  else await copyFile(pdf.path, output);
  return { path: output, format: "pdf" };
}

async function openForPictures(file: LocalFile, context: PdfContext): Promise<OpenPdf> {
  const pdf = await openPdf(file, context, "other format");
  const { undrawable = [] } = pdf;
  if (undrawable.length > 0) {
    const names = undrawable.slice(0, MOST_FIELDS_NAMED).map((name) => JSON.stringify(name.slice(0, 80)));
    const cause = `The form has no font for the values of some fields, such as ${names.join(", ")}`;
    context.warn("font_missing", `${cause}, so letters may be missing. Save it again in a PDF viewer.`, file);
  }
  return pdf;
}

function renderingLimits(context: PdfContext): Pick<Rendering, "threads" | "maxMegapixels"> {
  return { threads: context.threads(), maxMegapixels: context.maxMegapixels };
}

export async function renderPage(
  file: LocalFile,
  options: OptionsFor<typeof RENDER_PAGE>,
  context: PdfContext,
): Promise<ProducedFile[]> {
  const { to: format, page_range, dpi, quality = WEB_QUALITY, grayscale = false, width, height, fit } = options;
  const pdf = await openForPictures(file, context);
  const pages = selectPages(page_range, pdf.pageCount);
  if (pages.length > 1) {
    const message = `Only page ${pages[0]} was converted, out of ${pagesInWords(pages.length)}. The zip target gives all.`;
    context.warn("pages_dropped", message);
  }
  const output = join(context.workDir, `output.${format}`);
  const box = width || height ? { width, height, fit } : undefined;
  const look = { format, dpi, box, quality, grayscale, omitsDpi: context.isPreview };
  const rendering = { pages: pages.slice(0, 1), ...look, ...renderingLimits(context) };
  await context.inSandbox("renderPage", context, { input: pdf.path, output }, rendering);
  return [{ path: output, format }];
}

/** Page numbers alone would not sort as asked once the range goes back or repeats. */
function pictureNames({ pages, format }: Rendering): string[] {
  const rising = pages.every((page, at) => page > (pages[at - 1] ?? 0));
  const digits = Math.max(3, `${rising ? pages.at(-1) : pages.length}`.length);
  const padded = (number: number): string => `${number}`.padStart(digits, "0");
  return pages.map((page, at) => `${rising ? `page-${padded(page)}` : `${padded(at + 1)}-page-${page}`}.${format}`);
}

export async function renderPages(
  file: LocalFile,
  options: OptionsFor<typeof RENDER_THUMBNAILS>,
  context: PdfContext,
): Promise<ProducedFile[]> {
  const { page_range, image_format: format, jpeg_quality: quality, dpi, grayscale = false } = options;
  const pdf = await openForPictures(file, context);
  const pages = selectPages(page_range, pdf.pageCount);
  context.extendTimeout(pages.length * SECONDS_PER_PAGE.image * Math.max(1, dpi / USUAL_DPI));
  const look = { format, dpi, longestSide: options.longest_side, quality, grayscale };
  const rendering = { pages, ...look, ...renderingLimits(context) };
  const outputFolder = join(context.workDir, "pages");
  const maxBytes = context.launcher.limits.fileSizeMb * MB;
  await context.inSandbox("renderPages", context, { input: pdf.path, outputFolder }, { ...rendering, maxBytes });
  return pictureNames(rendering).map((name, at) => ({ path: join(outputFolder, `${at}.${format}`), format, name }));
}
