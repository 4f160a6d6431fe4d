import { EXPORT_DOCUMENT } from "../operations/libreoffice";
import { RENDER_MAIL } from "../operations/mail";
import { CSV_TO_JSON, CSV_TO_WORKBOOK, REWRITE_CSV } from "../operations/tables";
import { EMBED_PAGE, PREPARE_OFFICE_XML, PREPARE_PAGE, PREPARE_PLAIN_TEXT, UNPACK_MHTML } from "../operations/text";
import { DATE_ORDER, ESCAPE_FORMULAS, HEADER_ROW } from "../options/sheets";
import { STANDARD_PRESET } from "../options/spec";
import { ENCODING } from "../options/text";
import { stage } from "../plan";
import { type Route, routesBetween } from "./route";

// Many programs export a web page, XML or delimited text under the name .xls. Such a file keeps its real type, so each of
// these types has the targets of both a workbook and a text document.

const COMMON = { family: "document", presets: [STANDARD_PRESET], freeAllowed: true } as const;

const TEXT_TARGETS = ["docx", "odt", "rtf", "txt", "epub"] as const;

const MAIL_TO_JSON = [stage(RENDER_MAIL), stage(CSV_TO_JSON, { encoding: "utf-8" })];

const PAGE_TO_JSON = {
  html: [stage(CSV_TO_JSON)],
  mhtml: [stage(UNPACK_MHTML), stage(CSV_TO_JSON)],
  eml: MAIL_TO_JSON,
  msg: MAIL_TO_JSON,
};

export const EXPORT_ROUTES: readonly Route[] = [
  ...routesBetween(["html", "mhtml"], ["xlsx", "ods", "csv"], (source, to) => {
    const unpacking = source === "mhtml" ? [stage(UNPACK_MHTML)] : [];
    if (to === "csv")
      return { ...COMMON, plan: [...unpacking, stage(REWRITE_CSV)], options: [ENCODING, ESCAPE_FORMULAS] };
    return {
      ...COMMON,
      plan: [...unpacking, stage(CSV_TO_WORKBOOK), stage(EXPORT_DOCUMENT, { to })],
      options: [ENCODING],
    };
  }),
  // A mail has the targets of a page, so the tables in its body can become sheets.
  ...routesBetween(["eml", "msg"], ["xlsx", "ods", "csv"], (_, to) => {
    const decoded = { encoding: "utf-8" };
    const toSheet =
      to === "csv" ? [stage(REWRITE_CSV, decoded)] : [stage(CSV_TO_WORKBOOK, decoded), stage(EXPORT_DOCUMENT, { to })];
    return {
      ...COMMON,
      plan: [stage(RENDER_MAIL), ...toSheet],
      options: to === "csv" ? [ENCODING, ESCAPE_FORMULAS] : [ENCODING],
    };
  }),
  ...routesBetween(["html", "mhtml", "eml", "msg"], ["json"], (source) => ({
    ...COMMON,
    plan: PAGE_TO_JSON[source],
    options: [ENCODING, HEADER_ROW, DATE_ORDER],
  })),
  ...routesBetween(["csv", "tsv"], TEXT_TARGETS, (_, to) => ({
    ...COMMON,
    plan: [stage(PREPARE_PLAIN_TEXT), stage(EXPORT_DOCUMENT, { to })],
    options: [ENCODING],
  })),
  // LibreOffice cannot save a workbook as a text document, so the sheets become the tables of a page first.
  ...routesBetween(["spreadsheetml"], TEXT_TARGETS, (_, to) => ({
    ...COMMON,
    plan: [
      stage(PREPARE_OFFICE_XML),
      stage(EXPORT_DOCUMENT, { to: "html" }),
      stage(EMBED_PAGE, { from_workbook: true }),
      stage(PREPARE_PAGE, { encoding: "utf-8" }),
      stage(EXPORT_DOCUMENT, { to }),
    ],
    options: [ENCODING],
  })),
];
