import type { OptionValues } from "../../core/records";
import { FORMATS, type FormatId, formatsOfKind, isOfKind } from "../formats";
import { EXPORT_DOCUMENT } from "../operations/libreoffice";
import { EXTRACT_PDF_TEXT, PREPARE_PDF, RENDER_PAGE, RENDER_PAGES, REWRITE_PDF } from "../operations/pdf";
import * as pages from "../options/pages";
import { INPUT_PASSWORD, PASSWORD } from "../options/passwords";
import { IMAGE_PRESETS } from "../options/pictures";
import { sheetOptions } from "../options/sheets";
import { type OptionFault, type OptionSpec, type Presets, STANDARD_PRESET } from "../options/spec";
import { ENCODING } from "../options/text";
import { type Plan, stage } from "../plan";
import { type Route, routesBetween } from "./route";

export const PLAIN_TEXT_SOURCES: readonly FormatId[] = ["txt", "html", "md"];
export const SHEET_SOURCES: readonly FormatId[] = formatsOfKind("sheet");

/** ppt takes the option too, so that a locked one is told why it cannot be opened. */
function takesPassword(format: FormatId): boolean {
  if (format === "pdf" || format === "ppt") return true;
  return isOfKind(format, "text", "sheet", "slides") && FORMATS[format].office.lockable;
}

/** How a target is reached, and what a request may say about it. */
type Way = { plan: Plan; options?: OptionSpec[]; presets?: Presets };

const RENDERING = [pages.PAGE_DPI, pages.PAGE_GRAYSCALE];

const FROM_PDF = {
  pdf: {
    plan: [stage(REWRITE_PDF)],
    options: [pages.PAGE_RANGE, PASSWORD],
    presets: [STANDARD_PRESET, pages.LINEARIZE_PRESET],
  },
  zip: {
    plan: [stage(RENDER_PAGES)],
    options: [pages.PAGE_RANGE, pages.IMAGE_FORMAT, pages.JPEG_QUALITY, ...RENDERING],
  },
  txt: { plan: [stage(EXTRACT_PDF_TEXT)], options: [pages.PAGE_RANGE] },
  png: { plan: [stage(RENDER_PAGE, { to: "png" })], options: [pages.ONE_PAGE, ...RENDERING], presets: IMAGE_PRESETS },
  jpg: {
    plan: [stage(RENDER_PAGE, { to: "jpg" })],
    options: [pages.ONE_PAGE, ...RENDERING, pages.PAGE_QUALITY],
    presets: IMAGE_PRESETS,
  },
  docx: { plan: [stage(PREPARE_PDF), stage(EXPORT_DOCUMENT, { to: "docx" })], options: [pages.PAGE_RANGE] },
} satisfies Partial<Record<FormatId, Way>>;

const PRINT = stage(EXPORT_DOCUMENT, { to: "pdf" });

const THROUGH_PDF = {
  pdf: {
    plan: [PRINT, ...FROM_PDF.pdf.plan],
    options: FROM_PDF.pdf.options,
    presets: [STANDARD_PRESET, pages.LINEARIZE_PRESET, pages.ARCHIVE_PRESET],
  },
  zip: { plan: [PRINT, ...FROM_PDF.zip.plan], options: FROM_PDF.zip.options },
} satisfies Partial<Record<FormatId, Way>>;

function savedAs(...targets: (typeof EXPORT_DOCUMENT.options)[0]["values"][number][]): Partial<Record<FormatId, Way>> {
  return Object.fromEntries(targets.map((to) => [to, { plan: [stage(EXPORT_DOCUMENT, { to })] }]));
}

function sourceOptions(source: FormatId, target: FormatId): OptionSpec[] {
  return [
    ...(SHEET_SOURCES.includes(source) ? sheetOptions(source, target) : []),
    ...(PLAIN_TEXT_SOURCES.includes(source) ? [ENCODING] : []),
    ...(takesPassword(source) ? [INPUT_PASSWORD] : []),
  ];
}

function checkArchivePreset({ pdfa, password }: OptionValues): OptionFault | undefined {
  if (!pdfa || password === undefined) return undefined;
  return { key: "password", problem: "left out with the archive preset, because PDF/A forbids encryption" };
}

function routes(sources: readonly FormatId[], ways: Partial<Record<FormatId, Way>>): Route[] {
  return (Object.entries(ways) as [FormatId, Way][]).flatMap(([target, way]) =>
    routesBetween(sources, [target], (source) => ({
      family: "document",
      plan: way.plan,
      presets: way.presets ?? [STANDARD_PRESET],
      options: [...(way.options ?? []), ...sourceOptions(source, target)],
      freeAllowed: true,
      check: checkArchivePreset,
    })),
  );
}

const TEXT_SOURCES = formatsOfKind("text").filter(
  (format) => FORMATS[format].office.importFilter || PLAIN_TEXT_SOURCES.includes(format),
);

export const DOCUMENT_ROUTES: readonly Route[] = [
  ...routes(TEXT_SOURCES, { ...THROUGH_PDF, ...savedAs("docx", "odt", "rtf", "txt", "html", "epub") }),
  ...routes(SHEET_SOURCES, { ...THROUGH_PDF, ...savedAs("xlsx", "ods", "csv", "html") }),
  ...routes(formatsOfKind("slides"), { ...THROUGH_PDF, ...savedAs("pptx", "odp") }),
  ...routes(["pdf"], FROM_PDF),
];
