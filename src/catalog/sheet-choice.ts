import { ConvertdError } from "../core/errors";
import { quoted } from "../core/spelling";
import type { RunContext } from "./engine";
import { isAllSheets } from "./options/sheets";

// Which of a workbook's sheets become CSV or JSON, whichever engine reads it.

export type SheetChoice = { sheet?: number | string; every_sheet?: boolean };

type NamedSheet = { name: string; visible: boolean; hasData: boolean };

const MOST_NAMES_LISTED = 20;

export const emptyWorkbook = (): ConvertdError =>
  new ConvertdError("nothing_to_convert", "The workbook holds no data.");

export const onlyHiddenData = (advice: string): ConvertdError =>
  new ConvertdError("nothing_to_convert", `Only the workbook's hidden sheets hold data. ${advice}`);

function sheetNumbered(number: number, sheets: readonly NamedSheet[]): number {
  if (number <= sheets.length) return number - 1;
  // A sheet is often named after a year.
  const named = sheets.findIndex(({ name }) => name === String(number));
  if (named >= 0) return named;
  const count = sheets.length === 1 ? "1 sheet" : `${sheets.length} sheets`;
  throw new ConvertdError("invalid_range", `There is no sheet ${number}: the workbook has ${count}.`);
}

function sheetNamed(wanted: string, sheets: readonly NamedSheet[]): number {
  const loosely = (name: string): string => name.normalize().trim().toLowerCase();
  const found =
    sheets.find(({ name }) => name === wanted) ?? sheets.find(({ name }) => loosely(name) === loosely(wanted));
  if (found) return sheets.indexOf(found);
  const names = sheets.filter(({ visible }) => visible).map(({ name }) => quoted(name));
  const listed = `${names.slice(0, MOST_NAMES_LISTED).join(", ")}${names.length > MOST_NAMES_LISTED ? " and more" : ""}`;
  throw new ConvertdError("invalid_range", `There is no sheet named ${quoted(wanted)}. The workbook has ${listed}.`);
}

/** Returns the indexes of the sheets to export. */
export function pickSheets(choice: SheetChoice, sheets: readonly NamedSheet[], warn: RunContext["warn"]): number[] {
  const { sheet: picked, every_sheet } = choice;
  if (typeof picked === "number") return [sheetNumbered(picked, sheets)];
  if (picked !== undefined && !isAllSheets(picked)) return [sheetNamed(picked, sheets)];
  const filled = sheets.filter(({ hasData }) => hasData);
  const shown = filled.filter(({ visible }) => visible);
  const [first] = shown;
  if (!first) throw filled.length > 0 ? onlyHiddenData("Pick one with the sheet option.") : emptyWorkbook();
  if (every_sheet || isAllSheets(picked)) return shown.map((sheet) => sheets.indexOf(sheet));
  const index = sheets.indexOf(first);
  if (filled.length > 1) {
    const exported = `Only sheet ${index + 1} ("${first.name}") of the ${filled.length} with data was exported.`;
    warn("sheets_dropped", `${exported} Pick another with the sheet option.`);
  }
  return [index];
}
