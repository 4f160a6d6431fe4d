import { COMPRESS_PDF, REWRITE_PDF, ROTATE_PAGES } from "../operations/pdf";
import { PAGE_RANGE } from "../options/pages";
import { pdfStep, type StepKind } from "./step";

export const PDF_STEPS: readonly StepKind[] = [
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
