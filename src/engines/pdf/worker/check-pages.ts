import type { Reporter } from "../../../system/own-workers";
import { pagesInWords } from "../selection";
import { PdfReader } from "./assemble/reader";
import { IrregularPdf } from "./assemble/syntax";
import { qpdf } from "./qpdf";

/** Counts the leaves of the page tree, because the count that a file states may be wrong. */
function countLeaves(path: string): number {
  using pdf = new PdfReader(path, { onDemand: true });
  const nodes = new Set([pdf.dict(pdf.dict(pdf.trailer["/Root"])?.["/Pages"])]);
  let leaves = 0;
  for (const node of nodes) {
    if (node && node["/Kids"] === undefined) leaves++;
    for (const kid of pdf.list(node?.["/Kids"])) nodes.add(pdf.dict(kid));
  }
  return leaves;
}

async function countWrittenPages(path: string, password: string | undefined): Promise<number> {
  try {
    return countLeaves(path);
  } catch (error) {
    if (!(error instanceof IrregularPdf)) throw error;
  }
  let count = 0;
  await qpdf({ inputFile: path, password, showPages: "" }, (line) => {
    if (/^page \d+: /.test(line)) count++;
  });
  return count;
}

/** Reads a result back, and warns if it has fewer pages than it should. */
export async function checkPageCount(
  reporter: Pick<Reporter, "warn">,
  path: string,
  expected: number,
  password?: string,
): Promise<void> {
  const found = await countWrittenPages(path, password);
  if (found >= expected) return;
  reporter.warn("content_missing", `The result has ${pagesInWords(found)}, and should have ${expected}.`);
}
