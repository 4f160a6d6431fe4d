import { join } from "node:path";
import type { PDF_EDITS } from "../../../../catalog/operations/pdf-edits";
import { givenProperties } from "../../../../catalog/pdf-metadata";
import { asConvertdError, ConvertdError } from "../../../../core/errors";
import type { OptionValues } from "../../../../core/records";
import type { WorkerJob } from "../../../../system/own-workers";
import { ocr } from "../../ocr/worker";
import { checkPageCount } from "../../worker/check-pages";
import { checkText } from "../../worker/check-text";
import { claimsIn } from "../../worker/claims";
import { stripMetadata } from "../../worker/metadata";
import { blankPhotoTags } from "../../worker/photo-tags";
import { isSigned, warnOfBrokenSignature } from "../../worker/rewrite";
import { attach } from "./attach";
import { setBookmarks } from "./bookmarks";
import { setXmp, xmpOf } from "./document-xmp";
import type { Asset, Edit } from "./edit";
import { EditedPdf } from "./edited-pdf";
import { encrypt } from "./encrypt";
import { makeInvoice } from "./factur-x";
import { flatten } from "./flatten";
import { printComments } from "./margin-comments";
import { setMetadata, setProperties } from "./metadata";
import { makePdfa, upholdPdfaClaim } from "./pdfa";
import { makePdfua } from "./pdfua";
import { rotate } from "./rotate";
import { numberPages } from "./stamps/page-numbers";
import { watermark } from "./stamps/watermark";
import { drawStickyNotes } from "./sticky-notes";
import { mendTags } from "./tags";
import { titleOf } from "./title";
import { setView } from "./viewer";

type Declared = (typeof PDF_EDITS)[number];

const EDITS: { [Each in Declared as Each["id"]]: Edit<Each> } = {
  "pdf.attach": attach,
  "pdf.bookmarks": setBookmarks,
  "pdf.draw_sticky_notes": drawStickyNotes,
  "pdf.encrypt": encrypt,
  "pdf.factur_x": makeInvoice,
  "pdf.flatten": flatten,
  "pdf.mend_tags": mendTags,
  "pdf.metadata": setMetadata,
  "pdf.ocr": ocr,
  "pdf.page_numbers": numberPages,
  "pdf.pdfa": makePdfa,
  "pdf.pdfua": makePdfua,
  "pdf.print_comments": printComments,
  "pdf.rotate": rotate,
  "pdf.viewer": setView,
  "pdf.watermark": watermark,
};

/** These keep a PDF/A file valid, or take its claim away themselves. After any other, the pass sees to that. */
const MINDFUL_OF_PDFA: readonly Declared["id"][] = [
  "pdf.attach",
  "pdf.bookmarks",
  "pdf.encrypt",
  "pdf.metadata",
  "pdf.rotate",
  "pdf.viewer",
];

/** These finish what LibreOffice has written. If that claims PDF/A, the plan ends by making it so. */
const BEFORE_PDFA: readonly Declared["id"][] = ["pdf.draw_sticky_notes", "pdf.mend_tags", "pdf.print_comments"];

/** These make the file meet a standard. They come last, in this order, and each keeps the claims of those before it. */
const STANDARDS: readonly Declared["id"][] = ["pdf.pdfa", "pdf.factur_x", "pdf.pdfua"];

/** An asset is the worker's input at `position`. */
export type WantedEdit = {
  id: Declared["id"];
  options: OptionValues;
  assets: (Omit<Asset, "path"> & { position: number })[];
};

export type Pass = {
  edits: WantedEdit[];
  fileName: string;
  stripMetadata: boolean;
  pageCount: number;
  threads: number;
  maxMegapixels: number;
};

async function openWithoutMetadata(job: WorkerJob, keepsTitle: boolean): Promise<EditedPdf> {
  const blanked = join(job.folder, "blanked.pdf");
  blankPhotoTags(job.input, blanked);
  const pdf = await EditedPdf.open(blanked, job.folder);
  const claims = claimsIn(await xmpOf(pdf));
  const title = keepsTitle && (await titleOf(pdf));
  stripMetadata(pdf.objects, []);
  await setXmp(pdf, claims);
  if (title) await setProperties(pdf, givenProperties({ title }));
  return pdf;
}

const stampsText = ({ id, assets }: WantedEdit): boolean =>
  id === "pdf.page_numbers" || (id === "pdf.watermark" && assets.length === 0);

/**
 * A standard is met last, so that it covers what the other edits add.
 * OCR goes before text that is stamped just ahead of it, which would hide words and turn with a page that is stood upright.
 */
function inWorkingOrder(edits: readonly WantedEdit[]): WantedEdit[] {
  const ordered: WantedEdit[] = [];
  for (const edit of edits) {
    if (edit.id === "pdf.ocr") ordered.splice(ordered.findLastIndex((earlier) => !stampsText(earlier)) + 1, 0, edit);
    else if (!STANDARDS.includes(edit.id)) ordered.push(edit);
  }
  return [...ordered, ...STANDARDS.flatMap((standard) => edits.findLast(({ id }) => id === standard) ?? [])];
}

function putsPdfaAtRisk(edits: readonly WantedEdit[]): boolean {
  const harmless = [...MINDFUL_OF_PDFA, ...BEFORE_PDFA, ...STANDARDS];
  return !edits.some(({ id }) => id === "pdf.pdfa") && edits.some(({ id }) => !harmless.includes(id));
}

/** Reads the PDF once, makes the edits in order, and writes it once. */
export async function editPdf(job: WorkerJob, pass: Pass): Promise<void> {
  const { edits, fileName, threads, maxMegapixels } = pass;
  const needsTitle = edits.some(({ id, options }) => id === "pdf.pdfua" || options.under_title);
  const pdf = pass.stripMetadata
    ? await openWithoutMetadata(job, needsTitle)
    : await EditedPdf.open(job.input, job.folder);
  if (isSigned(pdf.objects)) warnOfBrokenSignature(job);

  const ordered = inWorkingOrder(edits);
  const context = { assets: [], fileName, threads, maxMegapixels, progress: () => {}, warn: job.warn };
  const lastOrdinary = ordered.findLast(({ id }) => !STANDARDS.includes(id));
  for (const [at, edit] of ordered.entries()) {
    const assets = edit.assets.map(({ position, ...asset }) => ({ ...asset, path: job.inputs[position] ?? "" }));
    const progress = (fraction: number): void => job.progress((at + fraction) / ordered.length);
    try {
      // The catalog has validated the options against the declaration that the edit's types come from.
      await EDITS[edit.id](pdf, edit.options as never, { ...context, assets, progress });
    } catch (error) {
      const known = asConvertdError(error);
      throw known
        ? new ConvertdError(known.code, known.message, { ...known.details, stage: edits.indexOf(edit) })
        : error;
    }
    if (edit === lastOrdinary && putsPdfaAtRisk(edits)) await upholdPdfaClaim(pdf, context);
  }

  await pdf.write(job.output, pdf.writing);
  await checkPageCount(job, job.output, pass.pageCount, pdf.resultPassword);
  if (pdf.guardedPath === undefined) return;
  // The text of a locked result is read from a working file, which keeps the password off a command line.
  const readable = pdf.resultPassword ? await pdf.save() : job.output;
  await checkText(job, pdf.guardedPath, readable);
}
