import { type FormatId, isOfKind } from "../formats";
import { isSubtitles } from "../formats/subtitles";
import { isPagePicture } from "./pages";
import { isDelimited } from "./sheets";
import { type OptionSpec, option } from "./spec";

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

/** The options for a document that LibreOffice prints. Pictures of pages have neither tags nor sticky notes. */
export function printingOptions(source: FormatId, target: FormatId): OptionSpec[] {
  if (source === "pdf" || (target !== "pdf" && target !== "zip" && !isPagePicture(target))) return [];
  const isPlain = source === "txt" || isSubtitles(source) || isDelimited(source);
  const options: OptionSpec[] = target === "pdf" ? [TAGGED, PDFUA] : [];
  if (target === "pdf" && !isPlain) options.push(COMMENTS);
  if (isOfKind(source, "slides")) options.push(...(isPagePicture(target) ? [] : [NOTES]), HIDDEN_SLIDES);
  if (isOfKind(source, "text") && !isPlain) options.push(UPDATE_INDEXES);
  return options;
}
