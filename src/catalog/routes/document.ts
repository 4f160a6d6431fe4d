import type { OptionValues } from "../../core/records";
import type { FormatId } from "../formats";
import { parsePageRange } from "../page-range";
import { INPUT_PASSWORD, PASSWORD } from "../passwords";
import { type Engine, type OptionSpec, type Preset, type Route, STANDARD_PRESET } from "../route";
import { IMAGE_PRESETS } from "./image";
import { sheetOptions } from "./sheet-options";
import { TEXT_OPTIONS } from "./text-options";

export const PLAIN_TEXT_SOURCES: readonly FormatId[] = ["txt", "html", "md"];
export const SHEET_SOURCES: readonly FormatId[] = ["xlsx", "xls", "ods", "csv", "tsv"];
const LOCKABLE: readonly FormatId[] = ["docx", "doc", "odt", "xlsx", "xls", "ods", "pptx", "ppt", "odp", "pdf"];

const QPDF: Engine = { id: "qpdf", package: "qpdf" };
const POPPLER: Engine = { id: "pdftoppm", package: "poppler-utils" };
const office = (...parts: string[]): Engine[] => [
  ...parts.map((part) => ({ id: `libreoffice-${part}`, package: `libreoffice-${part}` })),
  { id: "libreoffice-uno", package: "python3-uno" },
];

const LINEARIZE: Preset = { id: "linearize", label: "Fast web view", params: { linearize: true } };
const ARCHIVE: Preset = { id: "archive", label: "PDF/A-2b", params: { pdfa: true } };

const PAGE_RANGE: OptionSpec = {
  key: "page_range",
  label: "Pages",
  group: "Pages",
  help: "Such as 1,3-5,7- (7 to the end). Default: all.",
  type: "string",
  check: (value) => (parsePageRange(value) ? undefined : "pages from 1 and rising spans, such as 1,3-5,7-"),
};

const ONE_PAGE: OptionSpec = { ...PAGE_RANGE, label: "Page", help: "The page to render. Default: the first." };

const RENDERING: OptionSpec[] = [
  {
    key: "dpi",
    label: "Resolution",
    group: "Image",
    help: "Pixels per inch.",
    type: "integer",
    min: 10,
    max: 1200,
    default: "150",
  },
  { key: "grayscale", label: "Grayscale", group: "Color", help: "One channel in png and jpg.", type: "boolean" },
];

const quality = (key: string, help: string): OptionSpec => ({
  key,
  label: "Quality",
  group: "Image",
  help,
  type: "integer",
  min: 1,
  max: 100,
});

const PAGE_IMAGES: OptionSpec[] = [
  {
    key: "image_format",
    label: "Image format",
    group: "Image",
    help: "The format of each page.",
    type: "enum",
    values: ["png", "jpg", "webp"],
    default: "png",
  },
  { ...quality("jpeg_quality", "For jpg and webp pages."), default: "82" },
  ...RENDERING,
];

function targetOptions(source: FormatId, target: FormatId): OptionSpec[] {
  if (target === "pdf") return [PAGE_RANGE, PASSWORD];
  if (target === "zip") return [PAGE_RANGE, ...PAGE_IMAGES];
  if (target === "png") return [ONE_PAGE, ...RENDERING];
  if (target === "jpg") return [ONE_PAGE, ...RENDERING, quality("quality", "Overrides the preset's.")];
  return source === "pdf" ? [PAGE_RANGE] : [];
}

function presets(source: FormatId, target: FormatId): Route["presets"] {
  if (target === "png" || target === "jpg") return IMAGE_PRESETS;
  if (target !== "pdf") return [STANDARD_PRESET];
  return source === "pdf" ? [STANDARD_PRESET, LINEARIZE] : [STANDARD_PRESET, LINEARIZE, ARCHIVE];
}

function check(options: OptionValues): { key: string; problem: string } | undefined {
  if (!options.pdfa || options.password === undefined) return undefined;
  return { key: "password", problem: "left out with the archive preset, because PDF/A forbids encryption" };
}

function routes(sources: readonly FormatId[], targets: FormatId[], engines: Engine[]): Route[] {
  return sources.flatMap((source) =>
    targets.map((target) => ({
      family: "document",
      sources: [source],
      target,
      presets: presets(source, target),
      options: [
        ...targetOptions(source, target),
        ...(SHEET_SOURCES.includes(source) ? sheetOptions(source, target) : []),
        ...(PLAIN_TEXT_SOURCES.includes(source) ? TEXT_OPTIONS : []),
        ...(LOCKABLE.includes(source) ? [INPUT_PASSWORD] : []),
      ],
      needs: source === "pdf" || target === "pdf" || target === "zip" ? [...engines, QPDF, POPPLER] : engines,
      freeAllowed: true,
      check,
    })),
  );
}

export const DOCUMENT_ROUTES: readonly Route[] = [
  ...routes(
    ["docx", "doc", "odt", "rtf", ...PLAIN_TEXT_SOURCES],
    ["pdf", "zip", "docx", "odt", "rtf", "txt", "html", "epub"],
    office("writer"),
  ),
  ...routes(SHEET_SOURCES, ["pdf", "zip", "xlsx", "ods", "csv", "html"], office("calc")),
  ...routes(["pptx", "ppt", "odp"], ["pdf", "zip", "pptx", "odp"], office("impress")),
  ...routes(["pdf"], ["pdf", "zip", "txt", "png", "jpg"], []),
  ...routes(["pdf"], ["docx"], office("writer", "draw")),
];
