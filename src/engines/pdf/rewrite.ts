import { link } from "node:fs/promises";
import { join } from "node:path";
import type { LocalFile, ProducedFile } from "../../catalog/engine";
import type { OptionsFor } from "../../catalog/operations/operation";
import type { PREPARE_PDF, REWRITE_PDF } from "../../catalog/operations/pdf";
import type { PdfContext } from "./context";
import { mustStripMetadata, type OpenPdf, openPdf } from "./open";
import { selectPages } from "./selection";
import type { Rewrite } from "./worker/rewrite";

type Changes = Omit<Rewrite, "isUpload" | "stripMetadata" | "pageCount">;

/** Undefined when that is every page, once and in order. */
export function pagesToKeep(range: string | undefined, { pageCount }: OpenPdf): number[] | undefined {
  const pages = selectPages(range, pageCount);
  return pages.length === pageCount && pages.every((page, at) => page === at + 1) ? undefined : pages;
}

/**
 * Writes an operation's result from the second argument, which is `file` once it is open.
 * It strips the metadata unless the job keeps it, and warns of a broken signature and of lost PDF/A.
 */
export async function writeResult(
  file: LocalFile,
  { path: input, pageCount }: { path: string; pageCount?: number },
  changes: Changes,
  context: PdfContext,
): Promise<ProducedFile[]> {
  const output = join(context.workDir, "output.pdf");
  const stripMetadata = mustStripMetadata(file, context);
  const isUnchanged = input === file.path && !stripMetadata && !Object.values(changes).some(Boolean);
  const rewrite = { ...changes, pageCount, stripMetadata, isUpload: !file.madeHere };
  if (isUnchanged) await link(input, output);
  else await context.inSandbox("rewritePdf", context, { input, output }, rewrite);
  return [{ path: output, format: "pdf" }];
}

export async function rewrite(
  file: LocalFile,
  { page_range, linearize, password, pdfua }: OptionsFor<typeof REWRITE_PDF>,
  context: PdfContext,
): Promise<ProducedFile[]> {
  if (file.madeHere && page_range === undefined)
    return writeResult(file, { path: file.path }, { linearize, password }, context);
  const pdf = await openPdf(file, context, password === undefined ? "pdf" : "locked pdf");
  const keep = pagesToKeep(page_range, pdf);
  return writeResult(file, pdf, { keep, leavesPdfua: keep && pdfua, linearize, password }, context);
}

/** The upload as LibreOffice should import it: decrypted, with only the pages asked for and the metadata allowed. */
export async function prepare(
  file: LocalFile,
  { page_range }: OptionsFor<typeof PREPARE_PDF>,
  context: PdfContext,
): Promise<ProducedFile[]> {
  const pdf = await openPdf(file, context, "other format");
  const keep = pagesToKeep(page_range, pdf);
  const output = join(context.workDir, "output.pdf");
  const changes = {
    keep,
    // The result is no PDF, so the loss of the claim is worth no warning.
    leavesPdfua: true,
    pageCount: pdf.pageCount,
    stripMetadata: mustStripMetadata(file, context),
    isUpload: !file.madeHere,
  };
  await context.inSandbox("rewritePdf", context, { input: pdf.path, output }, changes);
  return [{ path: output, format: "pdf" }];
}
