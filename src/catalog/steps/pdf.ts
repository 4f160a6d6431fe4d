import type { OptionValues } from "../../core/records";
import { COMPRESS_PDF, MERGE_PDFS, READ_BOOKMARKS, READ_METADATA, REWRITE_PDF, SPLIT_PDF } from "../operations/pdf";
import {
  ATTACH_FILES,
  ENCRYPT_PDF,
  FLATTEN_PDF,
  MAKE_INVOICE,
  MAKE_PDFA,
  MAKE_PDFUA,
  OCR_PDF,
  ROTATE_PAGES,
  SET_BOOKMARKS,
  SET_METADATA,
  SET_VIEW,
} from "../operations/pdf-edits";

import { AT_BOOKMARKS, EVERY, PAGE_RANGE, RANGES } from "../options/pages";
import { ATTACHED_FILES, PDFA_LEVEL } from "../options/pdf-properties";
import type { OptionFault } from "../options/spec";
import { pdfStep, type StepKind, stepOf } from "./step";
import { TO_PDF_STEP } from "./to-pdf";

function checkOneWayToSplit(options: OptionValues): OptionFault | undefined {
  const [first, second] = [EVERY, RANGES, AT_BOOKMARKS].filter(({ key }) => (options[key] ?? false) !== false);
  return first && second && { key: second.key, problem: `left out when ${first.key} is given` };
}

function checkSomeProperty(options: OptionValues): OptionFault | undefined {
  if (Object.keys(options).length > 0) return undefined;
  return { key: "title", problem: "given, or else author, subject, keywords, language or properties" };
}

function checkSomeBookmarks({ list, under_title }: OptionValues): OptionFault | undefined {
  return list === undefined && !under_title ? { key: "list", problem: "given, or else under_title" } : undefined;
}

function checkDetails({ files, details = "{}" }: OptionValues): OptionFault | undefined {
  const names = ATTACHED_FILES.assetNames(String(files));
  if (Object.keys(JSON.parse(String(details))).every((name) => names.includes(name))) return undefined;
  return { key: "details", problem: "an object whose names are all among files" };
}

function checkQuality({ level, jpeg_quality }: OptionValues): OptionFault | undefined {
  if (level !== "lossless" || jpeg_quality === undefined) return undefined;
  return { key: "jpeg_quality", problem: "left out when level is lossless" };
}

function checkPasswords(options: OptionValues): OptionFault | undefined {
  const { password, owner_password, password_is_owner, ...permissions } = options;
  if (password === undefined && owner_password === undefined) {
    return { key: "password", problem: "given, or else owner_password" };
  }
  if (password_is_owner && owner_password !== undefined) {
    return { key: "owner_password", problem: "left out when password_is_owner is true" };
  }
  if (password === owner_password && Object.values(permissions).includes(false)) {
    return { key: "owner_password", problem: "different from password, or no restriction would apply" };
  }
  return undefined;
}

function checkView(options: OptionValues): OptionFault | undefined {
  if (Object.keys(options).length === 0) return { key: "page", problem: "given, or else another of the options" };
  if (options.zoom === undefined || options.fit === undefined) return undefined;
  return { key: "zoom", problem: "left out when fit is given" };
}

export const PDF_STEPS: readonly StepKind[] = [
  TO_PDF_STEP,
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
    check: checkQuality,
  }),
  pdfStep({ op: "ocr", summary: "Makes scanned pages searchable, with invisible text.", operation: OCR_PDF }),
  pdfStep({ op: "flatten", summary: "Makes form fields and comments part of the pages.", operation: FLATTEN_PDF }),
  pdfStep({
    op: "pdfa",
    summary: "Makes a PDF/A for long-term keeping, or says why it cannot.",
    operation: MAKE_PDFA,
    options: [PDFA_LEVEL],
  }),
  pdfStep({
    op: "pdfua",
    summary: "Makes a PDF/UA for screen readers, or says what it lacks.",
    operation: MAKE_PDFUA,
  }),
  pdfStep({
    op: "attach",
    summary: "Puts assets inside a PDF, as files that a reader can save.",
    operation: ATTACH_FILES,
    check: checkDetails,
  }),
  pdfStep({
    op: "factur_x",
    summary: "Makes a Factur-X or ZUGFeRD invoice: a PDF/A-3 that holds the invoice's XML.",
    operation: MAKE_INVOICE,
  }),
  pdfStep({
    op: "metadata",
    summary: "Sets a PDF's title, author and other properties.",
    operation: SET_METADATA,
    check: checkSomeProperty,
  }),
  // The properties of a PDF that was only just made would say little about the input.
  stepOf({ op: "read_metadata", summary: "Gives a PDF's properties as JSON.", operation: READ_METADATA }, (input) =>
    input === "pdf" ? [] : undefined,
  ),
  pdfStep({
    op: "bookmarks",
    summary: "Replaces a PDF's bookmarks.",
    operation: SET_BOOKMARKS,
    check: checkSomeBookmarks,
  }),
  pdfStep({ op: "read_bookmarks", summary: "Gives a PDF's bookmarks as JSON.", operation: READ_BOOKMARKS }),
  pdfStep({
    op: "viewer",
    summary: "Sets how a viewer opens a PDF: its page, zoom, layout, side panel and window.",
    operation: SET_VIEW,
    check: checkView,
  }),
  pdfStep({
    op: "encrypt",
    summary: "Locks a PDF with AES-256, and can restrict what its readers may do.",
    operation: ENCRYPT_PDF,
    check: checkPasswords,
  }),
];
