import { editPdf } from "./edit";
import { blankPhotoTags } from "./photo-tags";
import { pdfPageImage, pdfPageZip } from "./render";
import { pdfText } from "./text";

export const PDF_STEPS = { blankPhotoTags, editPdf, pdfPageImage, pdfPageZip, pdfText };
