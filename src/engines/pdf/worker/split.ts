import { statSync } from "node:fs";
import { join } from "node:path";
import { passesFilter } from "../../../catalog/page-selection";
import { ConvertdError } from "../../../core/errors";
import type { WorkerJob } from "../../../system/own-workers";
import { outputTooLarge } from "../../../system/worker-programs";
import { pagesInWords, selectPages } from "../selection";
import { Assembly, attachmentsOf, featuresLeftOut } from "./assemble/assembly";
import { PdfReader } from "./assemble/reader";
import { resourcePruner } from "./assemble/resources";
import { readSource, type Source, type SourcePage } from "./assemble/source";
import { IrregularPdf } from "./assemble/syntax";
import { branchesTo, type TreeNode } from "./assemble/trees";
import { checkPageCount } from "./check-pages";
import { isPdfuaClaim, PDFUA_DROPPED_WITH_PAGES } from "./claims";
import { normalizePdf } from "./open";
import { damaged } from "./qpdf";
import { warnOfBrokenSignature } from "./rewrite";

export type Split = {
  every: number;
  /** One range of pages for each part. */
  ranges?: string[];
  atBookmarks: boolean;
  /** The pages that do not pass it are in no part. */
  filter?: string;
  stripMetadata: boolean;
  maxParts: number;
  /** Of all parts together, because each may repeat the same large font or picture. */
  maxBytes: number;
};

/** Where the top-level bookmarks start. A single one, such as the document's title, stands for those below it. */
function bookmarkedPositions({ bookmarks }: Source): Set<number> {
  const branches = branchesTo(bookmarks.nodes.filter(({ page }) => page !== undefined));
  let level = branches.get(undefined);
  if (!level) {
    const message = "The PDF has no bookmarks that lead to a page. Split it with every or ranges instead.";
    throw new ConvertdError("nothing_to_convert", message);
  }
  while (level.length === 1 && branches.has(level[0])) level = branches.get(level[0]) ?? [];
  const startOf = (node: TreeNode | undefined): number => (node ? (node.page ?? startOf(branches.get(node)?.[0])) : 0);
  return new Set(level.map(startOf));
}

function chooseParts(source: Source, { ranges, atBookmarks, every, filter }: Split): SourcePage[][] {
  const { pages } = source;
  const passes = passesFilter(filter, pages.length);
  if (ranges) {
    const numbersIn = (range: string): number[] =>
      [...new Set(selectPages(range, pages.length, "ranges"))].filter(passes);
    return ranges.map((range) => numbersIn(range).flatMap((number) => pages[number - 1] ?? []));
  }
  const starts = atBookmarks ? bookmarkedPositions(source) : undefined;
  const parts: SourcePage[][] = [];
  for (const page of pages) {
    const startsPart = starts ? starts.has(page.position) : parts.at(-1)?.length === every;
    if (startsPart || parts.length === 0) parts.push([]);
    if (passes(page.position + 1)) parts.at(-1)?.push(page);
  }
  return parts;
}

async function writeParts(job: WorkerJob, path: string, split: Split): Promise<number> {
  using pdf = new PdfReader(path);
  const source = readSource(pdf);
  const parts = chooseParts(source, split).filter((pages) => pages.length > 0);
  if (parts.length === 0) {
    const message = `page_filter leaves no page, in a document of ${pagesInWords(source.pages.length)}.`;
    throw new ConvertdError("invalid_range", message);
  }
  if (parts.length > split.maxParts) {
    const message = `That would make ${parts.length} parts, and a job may make at most ${split.maxParts} files.`;
    throw new ConvertdError("limit_exceeded", message);
  }
  // An attachment belongs to no page, and may hold the text of all of them.
  const leftOut = [...featuresLeftOut(source), ...(attachmentsOf(source).size > 0 ? ["its attachments"] : [])];
  for (const feature of leftOut) job.warn("features_dropped", `The parts do not have ${feature}.`);
  if (source.isSigned) warnOfBrokenSignature(job);
  if (source.xmp.some(isPdfuaClaim)) job.warn(PDFUA_DROPPED_WITH_PAGES.code, PDFUA_DROPPED_WITH_PAGES.message);

  const pruneResources = resourcePruner(pdf);
  const { stripMetadata } = split;
  let bytes = 0;
  for (const [at, pages] of parts.entries()) {
    const output = join(job.outputFolder, `${at + 1}.pdf`);
    using part = new Assembly(output);
    part.add({ source, pages, pruneResources, stripMetadata, withAttachments: false, withXmp: true });
    part.finish();
    await checkPageCount(job, output, pages.length);
    bytes += statSync(output).size;
    if (bytes > split.maxBytes) throw outputTooLarge();
    job.progress((at + 1) / parts.length);
  }
  return parts.length;
}

/** Writes 1.pdf, 2.pdf and so on, and returns their number. */
export async function splitPdf(job: WorkerJob, split: Split): Promise<number> {
  const normalized = join(job.folder, "normalized.pdf");
  await normalizePdf({ input: job.input, output: normalized }, null);
  try {
    return await writeParts(job, normalized, split);
  } catch (error) {
    throw error instanceof IrregularPdf ? damaged(error.message) : error;
  }
}
