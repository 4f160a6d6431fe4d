import { serveFunctions } from "../../../system/own-workers";
import { compressPdf } from "../compress/worker";
import { checkUpload, countPages, readFacts } from "./open";
import { renderPage, renderPagesToZip } from "./render";
import { rewritePdf } from "./rewrite";
import { extractText } from "./text";

const FUNCTIONS = {
  checkUpload,
  compressPdf,
  countPages,
  extractText,
  readFacts,
  renderPage,
  renderPagesToZip,
  rewritePdf,
};

export type PdfFunctions = typeof FUNCTIONS;

export function runWorker(): Promise<void> {
  return serveFunctions(FUNCTIONS);
}
