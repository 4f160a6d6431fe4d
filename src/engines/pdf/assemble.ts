import { join } from "node:path";
import { blaming, type LocalFile, type ProducedFile } from "../../catalog/engine";
import { baseName, withDistinctNames } from "../../catalog/file-names";
import { FORMATS, splitExtension } from "../../catalog/formats";
import type { OptionsFor } from "../../catalog/operations/operation";
import type { MERGE_PDFS, SPLIT_PDF } from "../../catalog/operations/pdf";
import { splitRanges } from "../../catalog/page-range";
import { MAX_OUTPUTS } from "../../catalog/steps";
import { ConvertdError } from "../../core/errors";
import { MB } from "../../core/units";
import type { PdfContext } from "./context";
import { mustStripMetadata, openPdf } from "./open";
import type { MergeReport } from "./worker/merge";

const SECONDS_PER_INPUT = 1;
const SECONDS_PER_PAGE = 0.1;

/** Has qpdf decrypt or repair an input, and write it in the standard's plain form. */
async function normalize(file: LocalFile, position: number, context: PdfContext): Promise<string> {
  const pdf = await openPdf(file, context);
  const output = join(context.workDir, `normalized-${position}.pdf`);
  await context.inSandbox("normalizePdf", context, { input: pdf.path, output }, null);
  return output;
}

/** Sound files are merged in one call. Only one that is locked or flawed goes through qpdf, before a second call. */
async function mergeUnderHeadings(
  files: readonly LocalFile[],
  headingOf: (file: LocalFile) => string | undefined,
  context: PdfContext,
): Promise<ProducedFile[]> {
  context.extendTimeout(files.length * SECONDS_PER_INPUT);
  const paths = files.map(({ path }) => path);
  const inputs = files.map((file) => ({
    heading: headingOf(file),
    stripMetadata: mustStripMetadata(file, context),
  }));
  async function attempt(name: string): Promise<MergeReport & { path: string }> {
    const outputFolder = join(context.workDir, name);
    const report = await context.inSandbox("mergePdfs", context, { input: paths, outputFolder }, inputs);
    return { ...report, path: join(outputFolder, "merged.pdf") };
  }

  let merged = await attempt("as-given");
  if (merged.irregular.length > 0) {
    const irregular = new Set(merged.irregular);
    for (const [position, file] of files.entries()) {
      if (irregular.has(position)) paths[position] = await blaming(file, () => normalize(file, position, context));
    }
    merged = await attempt("normalized");
  }
  const [unreadable] = merged.irregular;
  if (unreadable !== undefined) {
    const message = "The PDF is damaged, and not all of it can be read.";
    throw new ConvertdError("corrupt_input", message, { path: files[unreadable]?.path });
  }
  for (const { code, message, input } of merged.warnings) context.warn(code, message, files[input]);
  return [{ path: merged.path, format: "pdf" }];
}

export function merge(
  files: readonly LocalFile[],
  { bookmarks }: OptionsFor<typeof MERGE_PDFS>,
  context: PdfContext,
): Promise<ProducedFile[]> {
  const stemOf = ({ name }: LocalFile): string => splitExtension(baseName(name)).stem || name;
  return mergeUnderHeadings(files, (file) => (bookmarks ? stemOf(file) : undefined), context);
}

export function appendAttachments(files: readonly LocalFile[], context: PdfContext): Promise<ProducedFile[]> {
  return mergeUnderHeadings(files, ({ name, isAttachment }) => (isAttachment ? name : undefined), context);
}

export async function embedAttachments(files: readonly LocalFile[], context: PdfContext): Promise<ProducedFile[]> {
  // A name with folders could make a careless reader save the file elsewhere.
  const attached = files.slice(1).map(({ name, format }) => ({
    name: baseName(name) || "attachment",
    mime: format ? FORMATS[format].mime : "application/octet-stream",
  }));
  const output = join(context.workDir, "output.pdf");
  const input = files.map(({ path }) => path);
  await context.inSandbox("attachFiles", context, { input, output }, withDistinctNames(attached));
  return [{ path: output, format: "pdf" }];
}

export async function split(
  file: LocalFile,
  { every, ranges, at_bookmarks, page_filter }: OptionsFor<typeof SPLIT_PDF>,
  context: PdfContext,
): Promise<ProducedFile[]> {
  const pdf = await openPdf(file, context);
  context.extendTimeout(pdf.pageCount * SECONDS_PER_PAGE);
  const outputFolder = join(context.workDir, "parts");
  const request = {
    every,
    ranges: ranges === undefined ? undefined : splitRanges(ranges),
    filter: page_filter,
    atBookmarks: at_bookmarks ?? false,
    stripMetadata: mustStripMetadata(file, context),
    maxParts: MAX_OUTPUTS,
    maxBytes: context.launcher.limits.fileSizeMb * MB,
  };
  const count = await context.inSandbox("splitPdf", context, { input: pdf.path, outputFolder }, request);
  return Array.from({ length: Math.min(count, MAX_OUTPUTS) }, (_, at) => ({
    path: join(outputFolder, `${at + 1}.pdf`),
    format: "pdf",
    suffix: `-${at + 1}`,
  }));
}
