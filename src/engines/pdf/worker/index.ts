import { serveFunctions } from "../../../system/own-workers";
import { compressPdf } from "../compress/worker";
import { readBookmarks } from "../describe/worker/bookmarks";
import { readMetadata } from "../describe/worker/metadata";
import { editPdf } from "../edit/worker";
import { attachFiles } from "./attach";
import { drawFieldValues } from "./field-values";
import { mergePdfs } from "./merge";
import { checkUpload, countPages, normalizePdf, readFacts } from "./open";
import { renderPage, renderPages } from "./render";
import { rewritePdf } from "./rewrite";
import { splitPdf } from "./split";
import { extractText, extractTextWithScans } from "./text";

const FUNCTIONS = {
  attachFiles,
  checkUpload,
  compressPdf,
  countPages,
  drawFieldValues,
  editPdf,
  extractText,
  extractTextWithScans,
  mergePdfs,
  normalizePdf,
  readBookmarks,
  readFacts,
  readMetadata,
  renderPage,
  renderPages,
  rewritePdf,
  splitPdf,
};

export type PdfFunctions = typeof FUNCTIONS;

export function runWorker(): Promise<void> {
  return serveFunctions(FUNCTIONS);
}
