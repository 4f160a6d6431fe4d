import { DELIMITER, ESCAPE_FORMULAS, INCLUDE_HIDDEN } from "../options/sheets";
import { ENCODING } from "../options/text";
import { operation } from "./operation";

const BUILT_IN = { family: "document", needs: () => [] } as const;

/** The custom property in which a flat ODS names the sheet, counted from 0, that is to become CSV. */
export const CHOSEN_SHEET_PROPERTY = "convertd-chosen-sheet";

/** Reads CSV, TSV or a page's tables into a workbook in which every cell states its type, so that LibreOffice guesses nothing. */
export const CSV_TO_WORKBOOK = operation({
  ...BUILT_IN,
  id: "tables.to_workbook",
  options: [DELIMITER, ENCODING],
  produces: () => "fods",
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
  options: [INCLUDE_HIDDEN, ESCAPE_FORMULAS],
  produces: () => "csv",
});

export const TABLES_OPERATIONS = [CSV_TO_WORKBOOK, REWRITE_CSV, WORKBOOK_TO_CSV] as const;
