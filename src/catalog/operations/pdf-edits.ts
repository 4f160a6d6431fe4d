import { isOfKind } from "../formats";
import { BOOKMARK_LIST, UNDER_TITLE, UNLISTED_FILES } from "../options/bookmarks";
import * as invoices from "../options/invoices";
import * as ocr from "../options/ocr";
import { COMMENTS, PDFUA } from "../options/office";
import * as pages from "../options/pages";
import * as passwords from "../options/passwords";
import * as properties from "../options/pdf-properties";
import { PAGE_NUMBER_OPTIONS, PDF_MARK_OPTIONS } from "../options/stamps";
import { VIEWER_OPTIONS } from "../options/viewer";
import { operation } from "./operation";
import { PDF_PROGRAMS, TESSERACT } from "./pdf";

// An edit changes a PDF and keeps its pages. Each has its function in engines/pdf/edit/worker.

const EDIT = {
  family: "document",
  sharesPass: true,
  needs: () => PDF_PROGRAMS,
  produces: () => "pdf" as const,
} as const;

export const ROTATE_PAGES = operation({
  ...EDIT,
  id: "pdf.rotate",
  options: [pages.ANGLE, pages.PAGE_RANGE, pages.PAGE_FILTER],
});

export const WATERMARK_PDF = operation({
  ...EDIT,
  id: "pdf.watermark",
  options: PDF_MARK_OPTIONS,
  secondsPerPage: 0.02,
  // In a PDF, a JPEG keeps its bytes and a drawing stays sharp. Other pictures would lose their transparency there.
  assetConversion(format) {
    const isPixels = format !== undefined && isOfKind(format, "image") && format !== "jpg" && format !== "svg";
    return { to: isPixels ? "png" : "pdf" };
  },
});

export const NUMBER_PAGES = operation({
  ...EDIT,
  id: "pdf.page_numbers",
  options: PAGE_NUMBER_OPTIONS,
  secondsPerPage: 0.02,
});

export const ATTACH_FILES = operation({
  ...EDIT,
  id: "pdf.attach",
  options: [properties.ATTACHED_FILES, properties.RELATIONSHIP, properties.ATTACHMENT_DETAILS],
});

export const SET_METADATA = operation({
  ...EDIT,
  id: "pdf.metadata",
  options: [
    properties.TITLE,
    properties.AUTHOR,
    properties.SUBJECT,
    properties.KEYWORDS,
    properties.LANGUAGE,
    properties.PROPERTIES,
  ],
});

export const SET_BOOKMARKS = operation({
  ...EDIT,
  id: "pdf.bookmarks",
  options: [BOOKMARK_LIST, UNLISTED_FILES, UNDER_TITLE],
});

export const ENCRYPT_PDF = operation({
  ...EDIT,
  id: "pdf.encrypt",
  options: [
    { ...passwords.PASSWORD, help: "Is needed to open the PDF. Without it, anyone can read the PDF." },
    passwords.OWNER_PASSWORD,
    passwords.PASSWORD_IS_OWNER,
    passwords.ALLOW_PRINT,
    passwords.ALLOW_COPY,
    passwords.ALLOW_EDIT,
    passwords.ALLOW_COMMENTS,
    passwords.ALLOW_FORMS,
    passwords.ALLOW_ASSEMBLY,
  ],
  withdraws: ["encryption_removed"],
});

export const OCR_PDF = operation({
  ...EDIT,
  id: "pdf.ocr",
  options: [ocr.LANGUAGES, ocr.OCR_MODE, ocr.AUTO_ROTATE],
  needs: () => [...PDF_PROGRAMS, TESSERACT],
  // A dense page in several languages takes that long on a busy core, if it must be read again the other way up.
  secondsPerPage: 60,
});

/** Completes the tags of a PDF that LibreOffice has written. With `pdfua`, it also decides on that claim. */
export const MEND_TAGS = operation({ ...EDIT, id: "pdf.mend_tags", options: [PDFUA], secondsPerPage: 0.1 });

/** Finishes the comments of a PDF that LibreOffice has written. */
export const DRAW_STICKY_NOTES = operation({ ...EDIT, id: "pdf.draw_sticky_notes", options: [] });

/** Prints the comments of a PDF that LibreOffice has written in a new margin. With `comments`, their notes stay. */
export const PRINT_COMMENTS = operation({
  ...EDIT,
  id: "pdf.print_comments",
  options: [COMMENTS],
  secondsPerPage: 0.1,
});

export const SET_VIEW = operation({ ...EDIT, id: "pdf.viewer", options: VIEWER_OPTIONS });

export const FLATTEN_PDF = operation({ ...EDIT, id: "pdf.flatten", options: [], secondsPerPage: 0.1 });

export const MAKE_PDFA = operation({
  ...EDIT,
  id: "pdf.pdfa",
  options: [properties.PDFA_LEVEL, properties.IF_POSSIBLE],
  withdraws: ["pdfa_dropped"],
  // A page that cannot be mended is drawn.
  secondsPerPage: 5,
});

export const MAKE_INVOICE = operation({
  ...EDIT,
  id: "pdf.factur_x",
  options: [invoices.INVOICE_XML, invoices.INVOICE_PROFILE, invoices.INVOICE_TYPE, invoices.INVOICE_VERSION],
  withdraws: MAKE_PDFA.withdraws,
  secondsPerPage: MAKE_PDFA.secondsPerPage,
});

export const MAKE_PDFUA = operation({
  ...EDIT,
  id: "pdf.pdfua",
  options: [properties.SPOKEN_LANGUAGE, properties.STRICT],
  withdraws: ["pdfua_dropped"],
  secondsPerPage: 1,
});

export const PDF_EDITS = [
  MAKE_PDFA,
  MAKE_PDFUA,
  MAKE_INVOICE,
  SET_BOOKMARKS,
  OCR_PDF,
  ROTATE_PAGES,
  WATERMARK_PDF,
  NUMBER_PAGES,
  ATTACH_FILES,
  SET_METADATA,
  ENCRYPT_PDF,
  MEND_TAGS,
  DRAW_STICKY_NOTES,
  PRINT_COMMENTS,
  SET_VIEW,
  FLATTEN_PDF,
] as const;
