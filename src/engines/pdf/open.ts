import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import type { LocalFile } from "../../catalog/engine";
import type { PdfContext } from "./context";

/** A file that is whole and not encrypted. */
export type OpenPdf = {
  path: string;
  pageCount: number;
  /** Says that the pages only stand in for an XFA form or a portfolio, if they do. */
  placeholder?: string;
  /** The form fields whose values a picture would not show properly. */
  undrawable?: string[];
};

/** What the operation makes of the file, which decides whether the loss of its encryption is worth a warning. */
export type Outcome = "pdf" | "locked pdf" | "other format" | "description";

/** Checks an upload, and decrypts, scans or repairs it when it needs that. A file made here is only counted. */
export async function openPdf(file: LocalFile, context: PdfContext, outcome: Outcome = "pdf"): Promise<OpenPdf> {
  const input = file.path;
  if (file.madeHere) return { path: input, pageCount: await context.inSandbox("countPages", context, { input }, null) };

  const outputFolder = join(mkdtempSync(join(context.workDir, "open-")), "copy");
  const { password } = file;
  const checked = await context.inSandbox("checkUpload", context, { input, outputFolder }, { password });
  const { pageCount, encrypted, repaired } = checked;
  const path = encrypted || repaired ? join(outputFolder, "opened.pdf") : input;
  if (repaired) context.warn("input_repaired", "The PDF was damaged and has been repaired. Check the result.", file);
  // A repair can bring out content that the scanner could not reach in the damaged file.
  if (encrypted || repaired) await context.scan(path);
  // A file that opens without a password only restricts what PDF viewers allow, which other formats never do.
  const losesProtection = outcome === "pdf" ? encrypted : outcome === "other format" && checked.neededPassword;
  if (losesProtection) context.warn("encryption_removed", "The input was encrypted, and the result is not.", file);
  if (checked.placeholder && outcome !== "description")
    context.warn(checked.placeholder.code, checked.placeholder.message, file);
  const pdf = { path, pageCount, placeholder: checked.placeholder?.message };
  return outcome === "other format" && checked.hasFields ? withFieldValues(pdf, context) : pdf;
}

/** A PDF viewer draws the values of a form's fields itself. For any other format they must be on the pages. */
async function withFieldValues(pdf: OpenPdf, context: PdfContext): Promise<OpenPdf> {
  const outputFolder = join(mkdtempSync(join(context.workDir, "fields-")), "copy");
  const files = { input: pdf.path, outputFolder };
  const { changed, undrawable } = await context.inSandbox("drawFieldValues", context, files, null);
  return changed ? { ...pdf, path: join(outputFolder, "drawn.pdf"), undrawable } : pdf;
}

/** A file made here has lost its metadata already, or was meant to have it. */
export function mustStripMetadata(file: LocalFile, context: PdfContext): boolean {
  return !file.madeHere && !context.preserveMetadata;
}
