import { FORMATS, type FormatId, formatsOfKind, isOfKind } from "../formats";
import { EXTRACT_CONTENT, EXTRACT_DIRECTLY } from "../operations/extract";
import { EXPORT_DOCUMENT } from "../operations/libreoffice";
import { EXTRACT_PDF_TEXT, RECOGNISE_PDF_TEXT } from "../operations/pdf";
import { CONVERT_IMAGE } from "../operations/sharp";
import { REWRITE_CSV } from "../operations/tables";
import { PREPARE_PAGE, PREPARE_PLAIN_TEXT } from "../operations/text";
import { IMAGES } from "../options/extract";
import { LANGUAGES } from "../options/ocr";
import { PAGE_RANGE } from "../options/pages";
import { INPUT_PASSWORD } from "../options/passwords";
import { QUALITY } from "../options/pictures";
import { DELIMITER, isDelimited } from "../options/sheets";
import { STANDARD_PRESET } from "../options/spec";
import { ENCODING } from "../options/text";
import { stage } from "../plan";
import { DOCUMENT_ROUTES, PREPARATION, sourcesOfKind, takesPassword } from "./document";
import { EXPORT_ROUTES } from "./exports";
import { type Route, routesBetween } from "./route";

// The routes to Markdown, and those to plain text from sheets and slides.

type Target = "md" | "txt";

type Way = Pick<Route, "plan" | "fallback" | "options">;

/** What LibreOffice makes of each kind of document, for the next stage to read. */
const READ_AS = { text: "docx", sheet: "ods", slides: "pptx" } as const;

const FOR_MARKDOWN = { for_markdown: true };

const isPlainText = (source: FormatId): boolean =>
  source === "md" || PREPARATION[source]?.[0]?.operation.id === PREPARE_PLAIN_TEXT.id;

function throughOffice(source: FormatId, to: Target): Way {
  const { kind } = FORMATS[source];
  const readAs = READ_AS[kind as keyof typeof READ_AS];
  const preparation = PREPARATION[source];
  const extract = stage(EXTRACT_CONTENT, { to });
  const plan = [...(preparation ?? []), stage(EXPORT_DOCUMENT, { to: readAs, shown_only: true }), extract];
  const options = [
    ...(preparation || source === "dbf" ? [ENCODING] : []),
    ...(takesPassword(source) ? [INPUT_PASSWORD] : []),
  ];
  if (source !== "docx" && source !== "pptx") return { plan, options };
  return { plan: [stage(EXTRACT_DIRECTLY, { to }), ...plan], fallback: [extract], options };
}

function wayFrom(source: FormatId, to: Target): Way {
  const extract = stage(EXTRACT_CONTENT, { to });
  if (source === "pdf") {
    return {
      plan: [stage(RECOGNISE_PDF_TEXT, FOR_MARKDOWN), extract],
      fallback: [stage(EXTRACT_PDF_TEXT, FOR_MARKDOWN), extract],
      options: [PAGE_RANGE, LANGUAGES, INPUT_PASSWORD],
    };
  }
  if (isOfKind(source, "image")) {
    const toPdf = stage(CONVERT_IMAGE, { to: "pdf", quality: QUALITY.max });
    return { plan: [toPdf, stage(RECOGNISE_PDF_TEXT, FOR_MARKDOWN), extract], options: [LANGUAGES] };
  }
  if (isDelimited(source)) {
    return { plan: [stage(REWRITE_CSV, { escape_formulas: false }), extract], options: [DELIMITER, ENCODING] };
  }
  if (isPlainText(source)) return { plan: [extract], options: [ENCODING] };
  // A format that is a page, or becomes one, is read without the last stage, which adapts that page to LibreOffice.
  const preparation = PREPARATION[source] ?? [];
  const last = preparation.at(-1);
  if (last?.operation.id !== PREPARE_PAGE.id) return throughOffice(source, to);
  return { plan: [...preparation.slice(0, -1), stage(EXTRACT_CONTENT, { ...last.options, to })], options: [ENCODING] };
}

function canHoldPictures(source: FormatId): boolean {
  return !isOfKind(source, "image") && !isDelimited(source) && !isPlainText(source);
}

function routeFrom(source: FormatId, to: Target): Omit<Route, "source" | "target"> {
  const way = wayFrom(source, to);
  const options = to === "md" && canHoldPictures(source) ? [IMAGES, ...way.options] : way.options;
  return { ...way, options, family: "document", presets: [STANDARD_PRESET], freeAllowed: true };
}

const DOCUMENTS = [...sourcesOfKind("text"), ...sourcesOfKind("sheet"), ...sourcesOfKind("slides")];

const hasRouteToText = (format: FormatId): boolean =>
  [...DOCUMENT_ROUTES, ...EXPORT_ROUTES].some(({ source, target }) => source === format && target === "txt");

export const EXTRACT_ROUTES: readonly Route[] = [
  ...routesBetween(
    DOCUMENTS.filter((format) => !hasRouteToText(format)),
    ["txt"],
    routeFrom,
  ),
  ...routesBetween([...DOCUMENTS, "pdf", ...formatsOfKind("image")], ["md"], routeFrom),
];
