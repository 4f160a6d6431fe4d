import { LONGEST_SIDE, PIXELS_PER_INCH, parseLength, SHORTEST_SIDE } from "../../../catalog/options/page-sizes";
import { readBoolean, readNumber, readText, refuse } from "../fields";
import { documentNamed } from "../files";
import { type Form, type FromField, from, type OrderStep } from "../route";

const USUAL_MARGIN = "0.39";

/** In CSS pixels. A number without a unit is in inches. */
function readLength(form: Form, field: string, usual: string): number {
  const text = (readText(form, field) ?? usual).trim();
  const length = parseLength(/\d\.?$/.test(text) ? `${text}in` : text);
  return (
    length ?? refuse(field, "must be a length that is not negative: inches, or a number with pt, px, in, mm, cm or pc")
  );
}

function readSide(form: Form, field: string, usual: string): number {
  const side = readLength(form, field, usual);
  if (side >= SHORTEST_SIDE && side <= LONGEST_SIDE) return side;
  return refuse(field, `must be from 10mm to ${LONGEST_SIDE / PIXELS_PER_INCH}in`);
}

/** Rounded up, so that the shortest side stays allowed. */
const inPixels = (length: number): string => `${Math.ceil(length * 1000 - 1e-6) / 1000}px`;

function sheetOptions(form: Form, isSinglePage: boolean): OrderStep["options"] {
  const isLandscape = readBoolean(form, "landscape");
  const paperWidth = readSide(form, "paperWidth", "8.5");
  // A single page is as long as its content, whatever the form says.
  const paperHeight = isSinglePage && !isLandscape ? 11 * PIXELS_PER_INCH : readSide(form, "paperHeight", "11");
  const [width, height] = isLandscape ? [paperHeight, paperWidth] : [paperWidth, paperHeight];
  const margins = ["marginTop", "marginRight", "marginBottom", "marginLeft"].map((field) =>
    readLength(form, field, USUAL_MARGIN),
  );
  const [top = 0, right = 0, bottom = 0, left = 0] = margins;
  if (left + right >= width) refuse("marginLeft", "and marginRight leave no room on the paper");
  if (top + bottom >= height) refuse("marginTop", "and marginBottom leave no room on the paper");
  return {
    paper: `${inPixels(width)}x${inPixels(height)}`,
    margin: margins.map(inPixels).join(" "),
    page_rules: readBoolean(form, "preferCssPageSize") ? "prefer" : "fit",
  };
}

/** Chromium also takes a span with no start, such as `-3`. */
function pagesOption(form: Form): FromField {
  const ranges = readText(form, "nativePageRanges")?.replace(/(?<=^|,) *-/g, "1-");
  return from("nativePageRanges", ranges?.trim() || undefined);
}

/** The fields of the convert routes that Chromium itself honours. */
export function printingOptions(form: Form): OrderStep["options"] {
  const isSinglePage = readBoolean(form, "singlePage") ?? false;
  const outline = readBoolean(form, "generateDocumentOutline") ?? false;
  // The outline and PDF/UA are both made from the tags.
  const tagged = (readBoolean(form, "generateTaggedPdf") ?? false) || outline || (readBoolean(form, "pdfua") ?? false);
  return {
    to: "pdf",
    ...sheetOptions(form, isSinglePage),
    scale: from("scale", readNumber(form, "scale")),
    background: readBoolean(form, "printBackground") ?? false,
    single_page: from("singlePage", isSinglePage),
    print_range: isSinglePage ? undefined : pagesOption(form),
    header_file: documentNamed(form, "header.html")?.name,
    footer_file: documentNamed(form, "footer.html")?.name,
    tagged,
    outline,
  };
}
