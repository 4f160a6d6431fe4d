import type { OptionValues } from "../../core/records";
import { DOCUMENT_KINDS, type DocumentKind, FORMATS, type FormatId, formatsOfKind, isOfKind } from "../formats";
import { PACK } from "../operations/archive";
import { EXPORT_DOCUMENT } from "../operations/libreoffice";
import { RENDER_MAIL } from "../operations/mail";
import { RENDER_MARKDOWN } from "../operations/markdown";
import { EXTRACT_PDF_TEXT, PREPARE_PDF, RECOGNISE_PDF_TEXT, RENDER_PAGES, REWRITE_PDF } from "../operations/pdf";
import { DRAW_STICKY_NOTES, MAKE_PDFA, MEND_TAGS, PRINT_COMMENTS } from "../operations/pdf-edits";

import {
  CSV_TO_JSON,
  CSV_TO_WORKBOOK,
  CSV_TO_XLSX,
  REWRITE_CSV,
  WORKBOOK_TO_CSV,
  WORKBOOK_TO_JSON,
  XLSX_TO_CSV,
  XLSX_TO_JSON,
} from "../operations/tables";
import {
  EMBED_PAGE,
  PREPARE_OFFICE_XML,
  PREPARE_PAGE,
  PREPARE_PLAIN_TEXT,
  UNPACK_EPUB,
  UNPACK_MHTML,
} from "../operations/text";
import { LANGUAGES } from "../options/ocr";
import { printingOptions } from "../options/office";
import * as pages from "../options/pages";
import { INPUT_PASSWORD, PASSWORD } from "../options/passwords";
import { isDelimited, sheetOptions } from "../options/sheets";
import { type OptionFault, type OptionSpec, type Presets, STANDARD_PRESET } from "../options/spec";
import { ENCODING } from "../options/text";
import { onlyWith, type Plan, stage } from "../plan";
import { PDF_PAGE_PICTURES, PRINTED_PAGE_PICTURES } from "./page-pictures";
import { type Route, routesBetween } from "./route";

const PREPARED_MAIL: Plan = [stage(RENDER_MAIL), stage(PREPARE_PAGE, { encoding: "utf-8" })];

/** The stages that rewrite a format which LibreOffice would misread as it is. */
export const PREPARATION: Partial<Record<FormatId, Plan>> = {
  txt: [stage(PREPARE_PLAIN_TEXT)],
  srt: [stage(PREPARE_PLAIN_TEXT)],
  vtt: [stage(PREPARE_PLAIN_TEXT)],
  ass: [stage(PREPARE_PLAIN_TEXT)],
  html: [stage(PREPARE_PAGE)],
  mhtml: [stage(UNPACK_MHTML), stage(PREPARE_PAGE)],
  epub: [stage(UNPACK_EPUB), stage(PREPARE_PAGE)],
  eml: PREPARED_MAIL,
  msg: PREPARED_MAIL,
  wordml: [stage(PREPARE_OFFICE_XML)],
  spreadsheetml: [stage(PREPARE_OFFICE_XML)],
  md: [stage(RENDER_MARKDOWN, { for_office: true }), stage(PREPARE_PAGE, { encoding: "utf-8" })],
  csv: [stage(CSV_TO_WORKBOOK)],
  tsv: [stage(CSV_TO_WORKBOOK)],
};

/** ppt takes the option too, so that a locked one is told why it cannot be opened. */
export function takesPassword(format: FormatId): boolean {
  if (format === "pdf" || format === "ppt") return true;
  return isOfKind(format, ...DOCUMENT_KINDS) && FORMATS[format].office.lockable;
}

/** How a target is reached, and what a request may say about it. */
type Way = { plan: Plan; fallback?: Plan; options?: OptionSpec[]; presets?: Presets };

const RENDERING = [pages.PAGE_DPI, pages.PAGE_GRAYSCALE];

/** The last stage of a plan from a PDF or a picture to PDF. */
export const ARCHIVING = onlyWith(pages.ARCHIVE_PRESET.params, stage(MAKE_PDFA));

/** The same for a document that is printed. Released clients rely on getting a file, so it warns where the other fails. */
export const ARCHIVING_PRINTED = onlyWith(pages.ARCHIVE_PRESET.params, stage(MAKE_PDFA, { if_possible: true }));

export const FROM_PDF = {
  pdf: {
    plan: [stage(REWRITE_PDF), ARCHIVING],
    options: [pages.PAGE_RANGE, PASSWORD],
    presets: [STANDARD_PRESET, pages.LINEARIZE_PRESET, pages.ARCHIVE_PRESET],
  },
  zip: {
    plan: [stage(RENDER_PAGES), stage(PACK, { to: "zip" })],
    options: [pages.PAGE_RANGE, pages.IMAGE_FORMAT, pages.JPEG_QUALITY, ...RENDERING],
  },
  txt: {
    plan: [stage(RECOGNISE_PDF_TEXT)],
    fallback: [stage(EXTRACT_PDF_TEXT)],
    options: [pages.PAGE_RANGE, LANGUAGES],
  },
  ...PDF_PAGE_PICTURES,
  docx: { plan: [stage(PREPARE_PDF), stage(EXPORT_DOCUMENT, { to: "docx" })], options: [pages.PAGE_RANGE] },
} satisfies Partial<Record<FormatId, Way>>;

const PRINT = stage(EXPORT_DOCUMENT, { to: "pdf" });

export const PRINTED_PRESETS: Presets = [STANDARD_PRESET, pages.LINEARIZE_PRESET, pages.ARCHIVE_PRESET];

/** The pages are chosen first, because PDF/UA is judged on those that stay. */
const FINISH_AS_PDFUA: Plan = [
  stage(REWRITE_PDF, { password: undefined, linearize: undefined }),
  stage(MEND_TAGS),
  stage(REWRITE_PDF, { page_range: undefined }),
];

const FINISH_PRINTED: Plan = [
  onlyWith({ margin_comments: true }, stage(PRINT_COMMENTS)),
  onlyWith({ comments: true }, stage(DRAW_STICKY_NOTES)),
  onlyWith({ pdfua: false, tagged: true }, stage(MEND_TAGS)),
  onlyWith({ pdfua: false }, stage(REWRITE_PDF)),
  ...FINISH_AS_PDFUA.map((each) => onlyWith({ pdfua: true }, each)),
];

const THROUGH_PDF = {
  pdf: {
    plan: [PRINT, ...FINISH_PRINTED, ARCHIVING_PRINTED],
    options: FROM_PDF.pdf.options,
    presets: PRINTED_PRESETS,
  },
  zip: { plan: [PRINT, ...FROM_PDF.zip.plan], options: FROM_PDF.zip.options },
  ...PRINTED_PAGE_PICTURES,
} satisfies Partial<Record<FormatId, Way>>;

function savedAs(...targets: (typeof EXPORT_DOCUMENT.options)[0]["values"][number][]): Partial<Record<FormatId, Way>> {
  return Object.fromEntries(targets.map((to) => [to, { plan: [stage(EXPORT_DOCUMENT, { to })] }]));
}

function savedAsPage(kind: DocumentKind): Way {
  return { plan: [stage(EXPORT_DOCUMENT, { to: "html" }), stage(EMBED_PAGE, { from_workbook: kind === "sheet" })] };
}

const SAVED_AS_CSV: Way = { plan: [stage(EXPORT_DOCUMENT, { to: "fods" }), stage(WORKBOOK_TO_CSV)] };

const SAVED_AS_JSON: Way = {
  plan: [stage(EXPORT_DOCUMENT, { to: "fods", every_sheet: true }), stage(WORKBOOK_TO_JSON)],
};

function sourceOptions(source: FormatId, target: FormatId): OptionSpec[] {
  return [
    ...(isOfKind(source, "sheet") ? sheetOptions(source, target) : []),
    ...(PREPARATION[source] && !isDelimited(source) ? [ENCODING] : []),
    ...printingOptions(source, target),
    ...(takesPassword(source) ? [INPUT_PASSWORD] : []),
  ];
}

export function checkArchivePreset({ pdfa, password }: OptionValues): OptionFault | undefined {
  if (!pdfa || password === undefined) return undefined;
  return { key: "password", problem: "left out with the archive preset, because PDF/A forbids encryption" };
}

function planFrom(source: FormatId, target: FormatId, way: Way): Plan {
  if (isDelimited(source) && target === "csv") return [stage(REWRITE_CSV)];
  if (isDelimited(source) && target === "json") return [stage(CSV_TO_JSON)];
  if (isDelimited(source) && target === "xlsx") return [stage(CSV_TO_XLSX)];
  if (source === "xlsx" && target === "csv") return [stage(XLSX_TO_CSV), ...way.plan];
  if (source === "xlsx" && target === "json") return [stage(XLSX_TO_JSON), ...way.plan];
  const preparation = PREPARATION[source];
  return preparation ? [...preparation, ...way.plan] : way.plan;
}

function isRoutedElsewhere(source: FormatId, target: FormatId): boolean {
  // archive.ts repacks a document that is a zip too.
  if (target === "zip") return FORMATS[source].alsoZip === true;
  // A Pages layout is all text boxes, which extract.ts keeps and Writer would leave out.
  return source === "pages" && target === "txt";
}

function routes(sources: readonly FormatId[], ways: Partial<Record<FormatId, Way>>): Route[] {
  return (Object.entries(ways) as [FormatId, Way][]).flatMap(([target, way]) =>
    routesBetween(
      sources.filter((source) => !isRoutedElsewhere(source, target)),
      [target],
      (source) => ({
        family: "document",
        plan: planFrom(source, target, way),
        fallback: way.fallback,
        presets: way.presets ?? [STANDARD_PRESET],
        options: [...(way.options ?? []), ...sourceOptions(source, target)],
        freeAllowed: true,
        check: checkArchivePreset,
      }),
    ),
  );
}

export function sourcesOfKind(kind: DocumentKind): FormatId[] {
  return formatsOfKind(kind).filter((format) => FORMATS[format].office.importFilter || PREPARATION[format]);
}

/** web.ts has the routes of these to PDF and to pictures. */
const SHOWN_BY_BROWSER: readonly FormatId[] = ["html", "mhtml", "md", "eml", "msg", "epub"];

const PRINTED_BY_WRITER = sourcesOfKind("text").filter((format) => !SHOWN_BY_BROWSER.includes(format));

export const DOCUMENT_ROUTES: readonly Route[] = [
  ...routes(PRINTED_BY_WRITER, THROUGH_PDF),
  ...routes(sourcesOfKind("text"), {
    ...savedAs("docx", "odt", "rtf", "txt"),
    html: savedAsPage("text"),
    ...savedAs("epub"),
  }),
  ...routes(sourcesOfKind("sheet"), {
    ...THROUGH_PDF,
    ...savedAs("xlsx", "ods"),
    csv: SAVED_AS_CSV,
    html: savedAsPage("sheet"),
    json: SAVED_AS_JSON,
  }),
  ...routes(sourcesOfKind("slides"), { ...THROUGH_PDF, ...savedAs("pptx", "odp") }),
  ...routes(sourcesOfKind("drawing"), THROUGH_PDF),
  ...routes(["pdf"], FROM_PDF),
];
