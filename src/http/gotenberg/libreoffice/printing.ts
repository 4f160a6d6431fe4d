import { readBoolean, readChoice, readInteger, readText, refuse } from "../fields";
import { type Form, type FromField, from, type OrderStep, step } from "../route";

/** Each switch of the form, with the option that it sets and Gotenberg's default. */
const SWITCHES: readonly [field: string, option: string, usual: boolean][] = [
  ["landscape", "landscape", false],
  ["singlePageSheets", "single_page_sheets", false],
  ["singlePageSheets", "hidden_sheets", false],
  ["skipEmptyPages", "skip_empty_pages", false],
  ["exportPlaceholders", "placeholders", false],
  ["losslessImageCompression", "lossless_images", false],
  ["exportNotes", "comments", false],
  ["exportNotesInMargin", "margin_comments", false],
  ["exportNotesPages", "notes", false],
  ["exportHiddenSlides", "hidden_slides", false],
  ["convertOooTargetToPdfTarget", "links_to_pdf", false],
  ["exportLinksRelativeFsys", "relative_links", false],
  ["updateIndexes", "update_indexes", true],
  ["exportBookmarks", "bookmarks", true],
  ["exportBookmarksToPdfDestination", "named_destinations", false],
  ["addOriginalDocumentAsStream", "embed_source", false],
  ["exportFormFields", "form_fields", true],
  ["allowDuplicateFieldNames", "shared_field_names", false],
  ["useTransitionEffects", "transitions", true],
  ["generateTaggedPdf", "tagged", false],
  ["pdfua", "pdfua", false],
];

const USUAL_QUALITY = 90;
const RESOLUTIONS = ["75", "150", "300", "600", "1200"];
const MAX_FALLING_SPAN = 500;

/** LibreOffice also reads "-3" as the first three pages, and "3-1" as those in reverse. */
function readSpan(span: string): string {
  const [, first = "", dash, last = ""] = /^(\d{0,7})(?:(-)(\d{0,7}))?$/.exec(span) ?? [];
  if (!first && !dash) refuse("nativePageRanges", "must be pages and spans, such as 1-4,7");
  const fall = Number(first) - Number(last);
  if (!first || !last || fall <= 0 || fall >= MAX_FALLING_SPAN) return first ? span : `1${span}`;
  return Array.from({ length: fall + 1 }, (_, at) => Number(first) - at).join(",");
}

/** LibreOffice takes commas, semicolons or spaces between the spans. */
export function readPageRanges(form: Form): string | undefined {
  const words = readText(form, "nativePageRanges")?.split(/\s+/).join(" ");
  const spans = words?.replace(/ ?- ?/g, "-").split(/[,; ]/).filter(Boolean) ?? [];
  // Each span may become many, so their number is bounded first.
  if (spans.length > MAX_FALLING_SPAN) refuse("nativePageRanges", `must have at most ${MAX_FALLING_SPAN} spans`);
  return spans.length > 0 ? spans.map(readSpan).join(",") : undefined;
}

/** The step that makes a PDF of each file. */
export function printingStep(form: Form): OrderStep {
  const switches: Record<string, FromField> = {};
  for (const [field, option, usual] of SWITCHES) switches[option] = from(field, readBoolean(form, field) ?? usual);
  const onlyNotes = readBoolean(form, "exportOnlyNotesPages") && readBoolean(form, "exportNotesPages");
  const resolution = Number(readChoice(form, "maxImageResolution", RESOLUTIONS) ?? 300);
  return step("to_pdf", {
    ...switches,
    only_notes: from("exportOnlyNotesPages", onlyNotes),
    page_range: from("nativePageRanges", readPageRanges(form)),
    image_quality: from("quality", readInteger(form, "quality", { min: 1, max: 100 }) ?? USUAL_QUALITY),
    max_image_dpi: from("maxImageResolution", readBoolean(form, "reduceImageResolution") ? resolution : undefined),
    // The password travels with the files. This gives an error about it the field's name.
    input_password: from("password", undefined),
    paper: "letter",
    allow_blank: true,
  });
}
