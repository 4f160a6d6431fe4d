import { ALLOW_BLANK } from "../options/office";
import { DATE_ORDER, DELIMITER, ESCAPE_FORMULAS, HEADER_ROW, INCLUDE_HIDDEN, SHEET } from "../options/sheets";
import { ENCODING } from "../options/text";
import { operation } from "./operation";

const BUILT_IN = { family: "document", needs: () => [] } as const;

/** The custom property in which a flat ODS lists the sheets to export, counted from 0, with commas between them. */
export const CHOSEN_SHEET_PROPERTY = "convertd-chosen-sheet";

/** Reads CSV, TSV or a page's tables into a workbook in which every cell states its type, so that LibreOffice guesses nothing. */
export const CSV_TO_WORKBOOK = operation({
  ...BUILT_IN,
  id: "tables.to_workbook",
  options: [DELIMITER, ENCODING, ALLOW_BLANK],
  produces: () => "fods",
});

/** Writes the same workbook as an xlsx, without LibreOffice. */
export const CSV_TO_XLSX = operation({
  ...BUILT_IN,
  id: "tables.to_xlsx",
  options: [DELIMITER, ENCODING, ALLOW_BLANK],
  produces: () => "xlsx",
});

/** Writes CSV or TSV of any dialect, or a page's tables, as UTF-8 with commas. */
export const REWRITE_CSV = operation({
  ...BUILT_IN,
  id: "tables.rewrite_csv",
  options: [DELIMITER, ENCODING, ESCAPE_FORMULAS],
  produces: () => "csv",
});

/** LibreOffice's own CSV either rounds numbers as they are shown or writes dates month first, so we write ours. */
export const WORKBOOK_TO_CSV = operation({
  ...BUILT_IN,
  id: "tables.from_workbook",
  options: [SHEET, INCLUDE_HIDDEN, ESCAPE_FORMULAS],
  produces: () => "csv",
});

/** Writes CSV or TSV, or a page's tables, as row objects. Each column's cells decide its type. */
export const CSV_TO_JSON = operation({
  ...BUILT_IN,
  id: "tables.csv_to_json",
  options: [DELIMITER, ENCODING, HEADER_ROW, DATE_ORDER],
  produces: () => "json",
});

export const WORKBOOK_TO_JSON = operation({
  ...BUILT_IN,
  id: "tables.workbook_to_json",
  options: [SHEET, INCLUDE_HIDDEN, HEADER_ROW, DATE_ORDER],
  produces: () => "json",
});

/** These two read an xlsx themselves, unless LibreOffice must unlock, calculate, format or judge it. */
export const XLSX_TO_CSV = operation({
  ...BUILT_IN,
  id: "tables.xlsx_to_csv",
  options: WORKBOOK_TO_CSV.options,
  isShortcut: true,
  produces: (input) => input,
});

export const XLSX_TO_JSON = operation({
  ...BUILT_IN,
  id: "tables.xlsx_to_json",
  options: WORKBOOK_TO_JSON.options,
  isShortcut: true,
  produces: (input) => input,
});

export const TABLES_OPERATIONS = [
  CSV_TO_XLSX,
  XLSX_TO_CSV,
  XLSX_TO_JSON,
  CSV_TO_WORKBOOK,
  REWRITE_CSV,
  WORKBOOK_TO_CSV,
  CSV_TO_JSON,
  WORKBOOK_TO_JSON,
] as const;
