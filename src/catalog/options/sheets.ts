import type { FormatId } from "../formats";
import { isPagePicture } from "./pages";
import { type OptionSpec, option } from "./spec";
import { ENCODING } from "./text";

const DELIMITER_NAMES = new Map([
  ["comma", ","],
  ["semicolon", ";"],
  ["tab", "\t"],
  ["\\t", "\t"],
  ["pipe", "|"],
  ["space", " "],
]);

/** The character that a `delimiter` option names. */
export function parseDelimiter(value: string): string | undefined {
  return DELIMITER_NAMES.get(value.toLowerCase()) ?? (/^[^"\r\n\0\p{L}\p{N}\p{Cs}]$/u.test(value) ? value : undefined);
}

export const DELIMITER = option({
  key: "delimiter",
  label: "Separator",
  group: "Sheet",
  help: "What separates the input's cells: comma, semicolon, tab, pipe, space or the character itself. Default: detected.",
  type: "string",
  check: (value) => (parseDelimiter(value) ? undefined : "comma, semicolon, tab, pipe, space or one punctuation mark"),
});

export const SHEET = option({
  key: "sheet",
  label: "Sheet",
  group: "Sheet",
  help: "Which sheet to export: its number from 1, its name or, in a job, all, for one file a sheet. Default: the first visible one that holds data, and for json every such sheet.",
  type: "integer",
  min: 1,
  max: 10_000,
  orName: true,
});

export const isAllSheets = (sheet: unknown): boolean => typeof sheet === "string" && sheet.toLowerCase() === "all";

/** Only plans set it. */
export const EVERY_SHEET = option({
  key: "every_sheet",
  label: "Every sheet",
  group: "Sheet",
  help: "Without sheet, exports every visible sheet that holds data, and not only the first.",
  type: "boolean",
});

export const HEADER_ROW = option({
  key: "header_row",
  label: "Header row",
  group: "Sheet",
  help: "The row that holds the keys, from 1, or 0 for none. Default: detected.",
  type: "integer",
  min: 0,
  max: 1_048_576,
});

export const DATE_ORDER = option({
  key: "date_order",
  label: "Date order",
  group: "Sheet",
  help: "Whether the day or the month comes first in a date such as 03/04/2024. Default: as the other dates show.",
  type: "enum",
  values: ["dmy", "mdy"],
});

export type DateOrder = (typeof DATE_ORDER.values)[number];

export const INCLUDE_HIDDEN = option({
  key: "include_hidden",
  label: "Include hidden cells",
  group: "Sheet",
  help: "Exports the rows and columns that are hidden or filtered out, too.",
  type: "boolean",
  default: "false",
});

export const FIT_WIDTH = option({
  key: "fit_width",
  label: "Fit to page width",
  group: "Sheet",
  help: "Scales each sheet to one page across, unless it has its own print set-up.",
  type: "boolean",
  default: "true",
});

export const ESCAPE_FORMULAS = option({
  key: "escape_formulas",
  label: "Escape formulas",
  group: "Sheet",
  help: "Puts ' before text that a spreadsheet would run as a formula.",
  type: "boolean",
  default: "true",
});

export const isDelimited = (format: FormatId): boolean => format === "csv" || format === "tsv";

/** The options that only spreadsheets have. */
export function sheetOptions(source: FormatId, target: FormatId): OptionSpec[] {
  const reading: OptionSpec[] = isDelimited(source) ? [DELIMITER, ENCODING] : [];
  if (source === "dbf") reading.push(ENCODING);
  if (target === "pdf" || target === "zip" || isPagePicture(target)) return [FIT_WIDTH, ...reading];
  const choosing = isDelimited(source) ? [] : [SHEET, INCLUDE_HIDDEN];
  if (target === "csv") return [...choosing, ...reading, ESCAPE_FORMULAS];
  return target === "json" ? [...choosing, ...reading, HEADER_ROW, DATE_ORDER] : reading;
}
