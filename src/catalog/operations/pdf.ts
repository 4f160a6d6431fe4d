import { COMPRESSION_LEVEL, MAX_PDF_SIZE, PICTURE_DPI, PICTURE_QUALITY } from "../options/compress";
import { FOR_MARKDOWN } from "../options/extract";
import { LANGUAGES } from "../options/ocr";
import { PDFUA } from "../options/office";
import * as pages from "../options/pages";
import { PASSWORD } from "../options/passwords";
import { FIT } from "../options/pictures";
import { targetOption } from "../options/spec";
import { operation, type Requirement } from "./operation";

/** The first with version 2 of qpdf's JSON, through which the engine reads and changes a PDF's objects. */
export const OLDEST_QPDF = 11;

export const PDF_PROGRAMS: readonly Requirement[] = [
  { id: "qpdf", package: `qpdf (version ${OLDEST_QPDF} or later)` },
  { id: "pdftoppm", package: "poppler-utils" },
];

export const TESSERACT: Requirement = { id: "tesseract", package: "tesseract-ocr" };

const ON_PDF = { family: "document", needs: () => PDF_PROGRAMS } as const;

/** Chooses pages, removes metadata, linearizes and encrypts, all in one pass. */
export const REWRITE_PDF = operation({
  ...ON_PDF,
  id: "pdf.rewrite",
  options: [pages.PAGE_RANGE, pages.LINEARIZE, PASSWORD, PDFUA],
  produces: () => "pdf",
});

export const MERGE_PDFS = operation({
  ...ON_PDF,
  id: "pdf.merge",
  options: [pages.BOOKMARKS],
  gathers: true,
  produces: () => "pdf",
});

/** Puts the attachments inside the PDF, as files that a reader can save. */
export const EMBED_ATTACHMENTS = operation({
  ...ON_PDF,
  id: "pdf.embed_attachments",
  options: [],
  gathers: true,
  takesAttachments: "as they are",
  produces: () => "pdf",
});

/** Attaches the file that the PDF was made of. */
export const ATTACH_SOURCE = operation({
  ...ON_PDF,
  id: "pdf.attach_source",
  options: [],
  gathers: true,
  takesSource: true,
  produces: () => "pdf",
});

/** Adds the attachments' pages after the PDF's own, each under a bookmark. */
export const APPEND_ATTACHMENTS = operation({
  ...ON_PDF,
  id: "pdf.append_attachments",
  options: [],
  gathers: true,
  takesAttachments: "as PDFs",
  produces: () => "pdf",
});

export const SPLIT_PDF = operation({
  ...ON_PDF,
  id: "pdf.split",
  options: [pages.EVERY, pages.RANGES, pages.AT_BOOKMARKS, pages.PAGE_FILTER],
  produces: () => "pdf",
});

/** Gives the file as another engine should read it: decrypted, and with only the pages asked for. */
export const PREPARE_PDF = operation({
  ...ON_PDF,
  id: "pdf.prepare",
  options: [pages.PAGE_RANGE],
  produces: () => "pdf",
});

export const COMPRESS_PDF = operation({
  ...ON_PDF,
  id: "pdf.compress",
  options: [COMPRESSION_LEVEL, PICTURE_DPI, PICTURE_QUALITY, MAX_PDF_SIZE],
  produces: () => "pdf",
});

export const EXTRACT_PDF_TEXT = operation({
  ...ON_PDF,
  id: "pdf.text",
  options: [pages.PAGE_RANGE, FOR_MARKDOWN],
  produces: () => "txt",
});

/** The same operation, which reads scanned pages too once it is given languages. */
export const RECOGNISE_PDF_TEXT = operation({
  ...EXTRACT_PDF_TEXT,
  options: [pages.PAGE_RANGE, FOR_MARKDOWN, LANGUAGES],
  needs: () => [...PDF_PROGRAMS, TESSERACT],
  produces: () => "txt",
});

export const READ_METADATA = operation({ ...ON_PDF, id: "pdf.read_metadata", options: [], produces: () => "json" });

export const READ_BOOKMARKS = operation({ ...ON_PDF, id: "pdf.read_bookmarks", options: [], produces: () => "json" });

const ONE_PICTURE = [
  targetOption(pages.PAGE_PICTURES),
  pages.ONE_PAGE,
  pages.PAGE_DPI,
  pages.PAGE_GRAYSCALE,
  pages.PAGE_QUALITY,
] as const;

export const RENDER_PAGE = operation({
  ...ON_PDF,
  id: "pdf.render_page",
  options: [...ONE_PICTURE, pages.PAGE_WIDTH, pages.PAGE_HEIGHT, FIT],
  produces: (_, { to }) => to,
});

/** The same operation, for a route whose width and height mean a browser's window. */
export const RENDER_PAGE_AT_DPI = operation({
  ...ON_PDF,
  id: RENDER_PAGE.id,
  options: ONE_PICTURE,
  produces: (_, { to }) => to,
});

/** Gives one picture for each page. */
export const RENDER_PAGES = operation({
  ...ON_PDF,
  id: "pdf.render_pages",
  options: [pages.PAGE_RANGE, pages.IMAGE_FORMAT, pages.JPEG_QUALITY, pages.PAGE_DPI, pages.PAGE_GRAYSCALE],
  produces: (_, { image_format = "png" }) => image_format,
});

/** The same operation, which draws pages of any size equally small. */
export const RENDER_THUMBNAILS = operation({
  ...ON_PDF,
  id: RENDER_PAGES.id,
  options: [...RENDER_PAGES.options, pages.LONGEST_SIDE],
  produces: (_, { image_format = "png" }) => image_format,
});

export const PDF_OPERATIONS = [
  REWRITE_PDF,
  MERGE_PDFS,
  EMBED_ATTACHMENTS,
  ATTACH_SOURCE,
  APPEND_ATTACHMENTS,
  SPLIT_PDF,
  PREPARE_PDF,
  COMPRESS_PDF,
  EXTRACT_PDF_TEXT,
  RENDER_PAGE,
  RENDER_PAGES,
  READ_METADATA,
  READ_BOOKMARKS,
] as const;
