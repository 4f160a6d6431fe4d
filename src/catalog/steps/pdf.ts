import type { OptionValues } from "../../core/records";
import { COMPRESS_PDF, MERGE_PDFS, REWRITE_PDF, SPLIT_PDF } from "../operations/pdf";
import { ROTATE_PAGES } from "../operations/pdf-edits";
import { PAGE_RANGE } from "../options/pages";
import type { OptionFault } from "../options/spec";
import { pdfStep, type StepKind } from "./step";

function checkOneWayToSplit(options: OptionValues): OptionFault | undefined {
  const [first, second] = SPLIT_PDF.options.filter(({ key }) => (options[key] ?? false) !== false);
  return first && second && { key: second.key, problem: `left out when ${first.key} is given` };
}

export const PDF_STEPS: readonly StepKind[] = [
  pdfStep({ op: "merge", summary: "Joins the files into one PDF, in order.", operation: MERGE_PDFS }),
  pdfStep({
    op: "split",
    summary: "Cuts each PDF into parts: every few pages, by ranges, or at its bookmarks.",
    operation: SPLIT_PDF,
    check: checkOneWayToSplit,
  }),
  pdfStep({
    op: "pages",
    summary: "Keeps the chosen pages, in the order given.",
    operation: REWRITE_PDF,
    options: [{ ...PAGE_RANGE, help: "Such as 3,1-2,7- (7 to the end). A page may repeat.", required: true }],
  }),
  pdfStep({ op: "rotate", summary: "Turns all pages, or the chosen ones.", operation: ROTATE_PAGES }),
  pdfStep({
    op: "compress",
    summary: "Makes a PDF smaller, mostly by resampling its pictures.",
    operation: COMPRESS_PDF,
  }),
];
