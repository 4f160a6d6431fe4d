import type { OptionValues } from "../../core/records";
import type { FormatId } from "../formats";
import { PRINT_PAGE, SCREENSHOT_PAGE } from "../operations/chromium";
import { EXPORT_DOCUMENT } from "../operations/libreoffice";
import { RENDER_MAIL } from "../operations/mail";
import { FILL_TEMPLATE, RENDER_MARKDOWN } from "../operations/markdown";
import { APPEND_ATTACHMENTS, EMBED_ATTACHMENTS, RENDER_PAGE_AT_DPI, REWRITE_PDF } from "../operations/pdf";
import { PREPARE_PAGE, UNPACK_EPUB, UNPACK_MHTML } from "../operations/text";
import { ATTACHMENTS, ATTACHMENTS_AS_PAGES } from "../options/mail";
import { PAGE_QUALITY } from "../options/pages";
import { IMAGE_PRESETS } from "../options/pictures";
import { type OptionFault, type OptionSpec, type Presets, STANDARD_PRESET } from "../options/spec";
import { ENCODING } from "../options/text";
import { checkPageOptions, MARKDOWN_TEMPLATE, PAPER_OPTIONS, SCRIPT_OPTIONS, WINDOW_OPTIONS } from "../options/web";
import { REQUEST_OPTIONS } from "../options/web-requests";
import { onlyWith, type Plan, stage } from "../plan";
import { ARCHIVING_PRINTED, checkArchivePreset, FROM_PDF, PRINTED_PRESETS } from "./document";
import type { Route } from "./route";

/** A format that a browser shows. */
type WebSource = {
  source: FormatId;
  /** The stages that make an HTML page of it for Chromium. */
  toPage: Plan;
  /** The options of Chromium's stage that a request cannot change. */
  fixed: { encoding?: string; javascript?: boolean; offline?: boolean };
  /** The stages that make a page of it for LibreOffice, which stands in where Chromium is missing. */
  toOfficePage: Plan;
  /** What a request may set, beside the options of the target. */
  options: readonly OptionSpec[];
  hasAttachments?: true;
  /** A picture of it shows one printed page, and not the browser's window. */
  hasPages?: true;
};

/** The stages that follow the printing, and the options that choose among them. */
type AfterPrinting = { plan: Plan; options: readonly OptionSpec[] };

const EMBED = onlyWith({ attachments: "embed" }, stage(EMBED_ATTACHMENTS));
const APPEND = onlyWith({ attachments: "append" }, stage(APPEND_ATTACHMENTS));

const AFTER_PRINTING: Record<"pdf" | "zip", AfterPrinting> = {
  pdf: { plan: [stage(REWRITE_PDF), ARCHIVING_PRINTED], options: FROM_PDF.pdf.options },
  zip: FROM_PDF.zip,
};

const WITH_ATTACHMENTS: Record<"pdf" | "zip", AfterPrinting> = {
  pdf: { plan: [EMBED, APPEND, ...AFTER_PRINTING.pdf.plan], options: [...FROM_PDF.pdf.options, ATTACHMENTS] },
  zip: { plan: [APPEND, ...FROM_PDF.zip.plan], options: [...FROM_PDF.zip.options, ATTACHMENTS_AS_PAGES] },
};

/** An earlier stage has read the input in its own encoding. */
const DECODED = { encoding: "utf-8" };

const FOR_OFFICE = stage(PREPARE_PAGE, { replaces_browser: true });

const PAGE_OPTIONS = [...SCRIPT_OPTIONS, ...REQUEST_OPTIONS, ENCODING];

/** A mail comes from a stranger, so no request can make it run a script or fetch anything. */
const MAIL: Omit<WebSource, "source"> = {
  toPage: [stage(RENDER_MAIL)],
  fixed: { ...DECODED, javascript: false, offline: true },
  toOfficePage: [stage(RENDER_MAIL), stage(PREPARE_PAGE, { ...DECODED, replaces_browser: true })],
  options: [ENCODING],
  hasAttachments: true,
};

const SOURCES: readonly WebSource[] = [
  {
    source: "html",
    toPage: [onlyWith({ markdown_template: true }, stage(FILL_TEMPLATE))],
    fixed: {},
    toOfficePage: [FOR_OFFICE],
    options: [...PAGE_OPTIONS, MARKDOWN_TEMPLATE],
  },
  {
    source: "mhtml",
    toPage: [stage(UNPACK_MHTML, { for_browser: true })],
    fixed: DECODED,
    toOfficePage: [stage(UNPACK_MHTML), FOR_OFFICE],
    options: PAGE_OPTIONS,
  },
  {
    source: "md",
    toPage: [stage(RENDER_MARKDOWN)],
    fixed: DECODED,
    toOfficePage: [
      stage(RENDER_MARKDOWN, { for_office: true }),
      stage(PREPARE_PAGE, { ...DECODED, replaces_browser: true }),
    ],
    options: PAGE_OPTIONS,
  },
  {
    source: "epub",
    toPage: [stage(UNPACK_EPUB)],
    fixed: { ...DECODED, javascript: false, offline: true },
    toOfficePage: [stage(UNPACK_EPUB), FOR_OFFICE],
    options: [ENCODING],
    hasPages: true,
  },
  { source: "eml", ...MAIL },
  { source: "msg", ...MAIL },
];

function checkPrinting(values: OptionValues): OptionFault | undefined {
  if (values.pdfa && (values.attachments ?? "list") !== "list") {
    return { key: "attachments", problem: "list with the archive preset, because the result would not be PDF/A" };
  }
  return checkPageOptions(values) ?? checkArchivePreset(values);
}

function routesOf({ source, toPage, fixed, toOfficePage, options, hasAttachments, hasPages }: WebSource): Route[] {
  const common = { source, family: "document", freeAllowed: true } as const;
  const printedByOffice = [...toOfficePage, stage(EXPORT_DOCUMENT, { to: "pdf" })];

  function printed(target: FormatId, after: AfterPrinting, presets: Presets): Route {
    return {
      ...common,
      target,
      plan: [...toPage, stage(PRINT_PAGE, fixed), ...after.plan],
      fallback: [...printedByOffice, ...after.plan],
      presets,
      options: [...after.options, ...PAPER_OPTIONS, ...options],
      check: checkPrinting,
    };
  }

  function pictured(to: "png" | "jpg" | "webp"): Route {
    if (hasPages) return printed(to, FROM_PDF[to], IMAGE_PRESETS);
    return {
      ...common,
      target: to,
      plan: [...toPage, stage(SCREENSHOT_PAGE, { ...fixed, to })],
      fallback: [...printedByOffice, stage(RENDER_PAGE_AT_DPI, { to })],
      presets: IMAGE_PRESETS,
      options: [...WINDOW_OPTIONS, ...(to === "png" ? [] : [PAGE_QUALITY]), ...options],
      check: checkPageOptions,
    };
  }

  const { pdf, zip } = hasAttachments ? WITH_ATTACHMENTS : AFTER_PRINTING;
  const pictures = [pictured("png"), pictured("jpg"), pictured("webp")];
  return [printed("pdf", pdf, PRINTED_PRESETS), printed("zip", zip, [STANDARD_PRESET]), ...pictures];
}

export const WEB_ROUTES: readonly Route[] = SOURCES.flatMap(routesOf);
