import { type FormatId, isOfKind } from "../formats";
import { isSubtitles } from "../formats/subtitles";
import { isPagePicture } from "./pages";
import { isDelimited } from "./sheets";
import { type OptionSpec, option } from "./spec";
import * as web from "./web";

const SWITCH = { group: "Document", type: "boolean", default: "false" } as const;

export const TAGGED = option({
  ...SWITCH,
  key: "tagged",
  label: "Tags",
  help: "Marks headings, lists, tables and pictures for screen readers.",
});

export const PDFUA = option({
  ...SWITCH,
  key: "pdfua",
  label: "PDF/UA",
  help: "Writes PDF/UA-1, which has tags and a title. If the document cannot meet it, a warning says why.",
});

export const NOTES = option({
  ...SWITCH,
  key: "notes",
  label: "Speaker notes",
  help: "Adds a notes page for each slide, after the slides.",
});

export const COMMENTS = option({
  ...SWITCH,
  key: "comments",
  label: "Comments",
  help: "Keeps the document's comments as the PDF's sticky notes.",
});

export const HIDDEN_SLIDES = option({
  ...SWITCH,
  key: "hidden_slides",
  label: "Hidden slides",
  help: "Prints the hidden slides too.",
});

export const UPDATE_INDEXES = option({
  ...SWITCH,
  key: "update_indexes",
  label: "Update indexes",
  help: "Rebuilds the contents list and other indexes from the text.",
});

export const ONLY_NOTES = option({
  ...SWITCH,
  key: "only_notes",
  label: "Only speaker notes",
  help: "Prints a notes page in place of each slide.",
});

export const TRANSITIONS = option({
  ...SWITCH,
  key: "transitions",
  label: "Transitions",
  help: "Keeps the effects between slides, which a viewer plays in full screen.",
});

export const MARGIN_COMMENTS = option({
  ...SWITCH,
  key: "margin_comments",
  label: "Comments in the margin",
  help: "Widens the pages, and prints each comment beside its place.",
});

export const PLACEHOLDERS = option({
  key: "placeholders",
  label: "Placeholders",
  group: "Document",
  help: "Prints the placeholder fields that have not been filled in. Default: as the installed LibreOffice does.",
  type: "boolean",
});

export const SKIP_EMPTY_PAGES = option({
  ...SWITCH,
  key: "skip_empty_pages",
  label: "Skip empty pages",
  help: "Leaves out the blank pages that make a chapter start on a right-hand page.",
  default: "true",
});

export const ALLOW_BLANK = option({
  ...SWITCH,
  key: "allow_blank",
  label: "Allow blank",
  help: "Gives a blank page for a document that shows nothing, in place of the error nothing_to_convert.",
});

export const SINGLE_PAGE_SHEETS = option({
  ...SWITCH,
  group: "Sheet",
  key: "single_page_sheets",
  label: "One page a sheet",
  help: "Puts each whole sheet on one page that is large enough for it, whatever its print set-up says.",
});

export const HIDDEN_SHEETS = option({
  ...SWITCH,
  group: "Sheet",
  key: "hidden_sheets",
  label: "Hidden sheets",
  help: "Prints the hidden sheets too.",
});

export const PAPER = option({
  ...web.PAPER,
  help: "For a file that names no paper: a4, letter, a3, a5, legal or a size such as 210x297mm.",
});

export const LANDSCAPE = option({
  ...web.LANDSCAPE,
  help: "Turns upright paper, and lays the content out anew on it.",
});

const PICTURES = { group: "Pictures" } as const;

export const USUAL_IMAGE_QUALITY = 92;

export const IMAGE_QUALITY = option({
  ...PICTURES,
  key: "image_quality",
  label: "Picture quality",
  help: `Of the pictures that are written as JPEG. Default: ${USUAL_IMAGE_QUALITY}.`,
  type: "integer",
  min: 1,
  max: 100,
});

export const LOSSLESS_IMAGES = option({
  ...SWITCH,
  ...PICTURES,
  key: "lossless_images",
  label: "Lossless pictures",
  help: "Turns no picture into a JPEG.",
});

export const MAX_IMAGE_DPI = option({
  ...PICTURES,
  key: "max_image_dpi",
  label: "Picture resolution",
  help: "Scales finer pictures down to this many pixels per inch. Default: they keep their pixels.",
  type: "integer",
  min: 50,
  max: 1200,
});

const STRUCTURE = { ...SWITCH, group: "Links and fields" } as const;

export const BOOKMARKS = option({
  ...STRUCTURE,
  key: "bookmarks",
  label: "Bookmarks",
  help: "Makes a bookmark of each heading, sheet or slide.",
  default: "true",
});

export const NAMED_DESTINATIONS = option({
  ...STRUCTURE,
  key: "named_destinations",
  label: "Named destinations",
  help: "Lets a link such as report.pdf#summary lead to the document's bookmark of that name.",
});

export const RELATIVE_LINKS = option({
  ...STRUCTURE,
  key: "relative_links",
  label: "Relative links",
  help: "Writes links to other files as relative paths, and not as file:// addresses.",
  default: "true",
});

export const LINKS_TO_PDF = option({
  ...STRUCTURE,
  key: "links_to_pdf",
  label: "Links to PDFs",
  help: "Makes a link to an odt, ods, odp or odg file lead to the PDF of the same name.",
});

export const FORM_FIELDS = option({
  ...STRUCTURE,
  key: "form_fields",
  label: "Form fields",
  help: "Keeps form fields fillable. Otherwise their values are printed.",
  default: "true",
});

export const SHARED_FIELD_NAMES = option({
  ...STRUCTURE,
  key: "shared_field_names",
  label: "Shared field names",
  help: "Lets form fields keep a name that they share. Otherwise they are numbered.",
});

export const EMBED_SOURCE = option({
  ...SWITCH,
  key: "embed_source",
  label: "Embed the source",
  help: "Attaches the input to its PDF, byte for byte, with its metadata and all that it hides.",
});

const PICTURE_OPTIONS = [IMAGE_QUALITY, LOSSLESS_IMAGES, MAX_IMAGE_DPI] as const;
const LINK_OPTIONS = [BOOKMARKS, NAMED_DESTINATIONS, RELATIVE_LINKS, LINKS_TO_PDF] as const;
const FIELD_OPTIONS = [FORM_FIELDS, SHARED_FIELD_NAMES] as const;

/** Every option that LibreOffice reads as it prints. */
export const PRINTING_OPTIONS = [
  TAGGED,
  PDFUA,
  COMMENTS,
  MARGIN_COMMENTS,
  NOTES,
  ONLY_NOTES,
  HIDDEN_SLIDES,
  TRANSITIONS,
  UPDATE_INDEXES,
  PLACEHOLDERS,
  SKIP_EMPTY_PAGES,
  SINGLE_PAGE_SHEETS,
  HIDDEN_SHEETS,
  PAPER,
  LANDSCAPE,
  ALLOW_BLANK,
  ...PICTURE_OPTIONS,
  ...LINK_OPTIONS,
  ...FIELD_OPTIONS,
] as const;

/** A plain file has no paper, comments, pictures, links or fields of its own. */
const isPlain = (source: FormatId): boolean => source === "txt" || isSubtitles(source) || isDelimited(source);

/** The options that only a PDF can show, or that only it is offered. */
function pdfOptions(source: FormatId): OptionSpec[] {
  const options: OptionSpec[] = [TAGGED, PDFUA, ALLOW_BLANK];
  if (isOfKind(source, "text", "sheet")) options.push(LANDSCAPE);
  if (isOfKind(source, "sheet")) options.push(SINGLE_PAGE_SHEETS);
  if (isPlain(source)) return [...options, PAPER, ...(isDelimited(source) ? [BOOKMARKS] : [])];

  if (isOfKind(source, "text")) options.push(PLACEHOLDERS, SKIP_EMPTY_PAGES);
  if (isOfKind(source, "sheet")) options.push(HIDDEN_SHEETS);
  if (isOfKind(source, "slides")) options.push(ONLY_NOTES, TRANSITIONS);
  return [...options, COMMENTS, MARGIN_COMMENTS, ...PICTURE_OPTIONS, ...LINK_OPTIONS, ...FIELD_OPTIONS];
}

/** The options for a document that LibreOffice prints. */
export function printingOptions(source: FormatId, target: FormatId): OptionSpec[] {
  if (source === "pdf" || (target !== "pdf" && target !== "zip" && !isPagePicture(target))) return [];
  const options = target === "pdf" ? pdfOptions(source) : [];
  if (isOfKind(source, "slides")) options.push(...(isPagePicture(target) ? [] : [NOTES]), HIDDEN_SLIDES);
  if (isOfKind(source, "text") && !isPlain(source)) options.push(UPDATE_INDEXES);
  return options;
}
