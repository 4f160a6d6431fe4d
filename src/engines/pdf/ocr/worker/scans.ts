import { mapConcurrently } from "../../../../core/concurrency";
import type { Reporter } from "../../../../system/own-workers";
import type { EditedPdf } from "../../edit/worker/edited-pdf";
import { viewOf } from "../../edit/worker/page-drawing";
import { listPages } from "../../selection";
import { type Poppler, popplerFor, spanArguments } from "../../worker/poppler";
import { numberIn } from "../../worker/streams";
import type { Area } from "./hocr";
import { drawPage, pixelsFor } from "./page-picture";
import { evenlyLit, looksLikePaper } from "./paper";
import { type Reading, readPicture } from "./read-picture";
import { surveyPage } from "./survey";

// Finds the scanned pages of a PDF and reads them. The step `ocr` and every target made of text start here.

export type Scan = {
  number: number;
  dpi: number | undefined;
  /** Whether the page has real text as well. */
  hasText: boolean;
  /** Set when the page may be no scan at all, but a slide or a cover with a few words over a photo. */
  onlyIfPaper: boolean;
};

export type Recognition = { languages: string; threads: number; maxMegapixels: number };

/** A fax header, a stamp and a page number together have no more letters than this. */
export const MOST_STAMP_LETTERS = 400;

/** `letters` says, by a page's number, how many letters of real text it has. */
export async function findScans(pdf: EditedPdf, letters: ReadonlyMap<number, number>): Promise<Scan[]> {
  const scans: Scan[] = [];
  for (const [number, count] of letters) {
    const page = pdf.objects.dict(pdf.objects.pages[number - 1]);
    if (!page || count > MOST_STAMP_LETTERS) continue;
    const { scanDpi: dpi, hasInvisibleText } = await surveyPage(pdf, page);
    const hasText = count > 0;
    if (!hasText || (dpi !== undefined && !hasInvisibleText))
      scans.push({ number, dpi, hasText, onlyIfPaper: hasText });
  }
  return scans;
}

/** `scale` is the pixels for each unit of the page. */
async function realWords(poppler: Poppler, file: string, number: number, scale: number): Promise<Area[]> {
  const areas: Area[] = [];
  const span = spanArguments({ first: number, last: number });
  await poppler(["pdftotext", "-bbox", "-cropbox", ...span, file, "-"], (line) => {
    const [word, ...sides] = /^\s*<word xMin="(\S+)" yMin="(\S+)" xMax="(\S+)" yMax="(\S+)">/.exec(line) ?? [];
    const [left = 0, top = 0, right = 0, bottom = 0] = sides.map((side) => Number(side) * scale);
    if (word) areas.push({ left, top, right, bottom });
  });
  return areas;
}

/**
 * Reads one page on each core, and hands each to `take` as it is done, in no fixed order. No other page is held.
 * It returns the pages that have no real text and on which nothing was legible.
 */
export async function readScans(
  pdf: EditedPdf,
  scans: readonly Scan[],
  context: Recognition & Reporter,
  take: (scan: Scan, reading: Reading) => Promise<void> | void,
): Promise<number[]> {
  const { languages, threads, maxMegapixels } = context;
  const file = await pdf.save();
  const poppler = popplerFor(context);

  async function read({ number, dpi, hasText, onlyIfPaper }: Scan): Promise<Reading | undefined> {
    const page = pdf.objects.dict(pdf.objects.pages[number - 1]) ?? {};
    const view = viewOf(pdf.objects, page);
    const longSide = pixelsFor(view, dpi, maxMegapixels);
    const picture = evenlyLit(await drawPage(poppler, { file, number, view, longSide }, pdf.scratchPath("page")));
    if (onlyIfPaper && !looksLikePaper(picture)) return undefined;
    const scale = (picture.dpi / 72) * (numberIn(pdf.objects, page["/UserUnit"]) ?? 1);
    const written = hasText ? await realWords(poppler, file, number, scale) : [];
    return readPicture({ picture, languages, written, path: pdf.scratchPath("page.pgm") });
  }

  const illegible: number[] = [];
  const doubtful: number[] = [];
  let done = 0;
  await mapConcurrently(scans, threads, async (scan) => {
    const reading = await read(scan);
    if (reading?.paragraphs.length) await take(scan, reading);
    else if (!scan.hasText) illegible.push(scan.number);
    if (reading?.isDoubtful) doubtful.push(scan.number);
    context.progress(++done / scans.length);
  });
  if (doubtful.length > 0) {
    const advice = `Check that the language is ${languages}, and that the scan is sharp.`;
    context.warn("text_uncertain", `Many words on ${listPages(doubtful)} may be misread. ${advice}`);
  }
  return illegible;
}
