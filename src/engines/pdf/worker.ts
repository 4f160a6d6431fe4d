import { serveFunctions } from "../../system/own-workers";
import { editPdf } from "./edit";
import { blankPhotoTags } from "./photo-tags";
import { pdfPageImage, pdfPageZip } from "./render";
import { pdfText } from "./text";

const FUNCTIONS = { blankPhotoTags, editPdf, pdfPageImage, pdfPageZip, pdfText };

export type PdfFunctions = typeof FUNCTIONS;

export function runWorker(): Promise<void> {
  return serveFunctions(FUNCTIONS);
}
