import { VOLATILE } from "../../../../readers/words/cells";
import type { Cell } from "../cells";
import type { ReadSettings } from "../read-ods";
import { type Format, GENERAL } from "./formats";
import { leaveToOffice } from "./package";
import type { SharedStrings } from "./strings";
import { type DateSystem, numberCell } from "./values";

/** What the sheets of a workbook have in common. */
export type Book = ReadSettings & {
  strings: SharedStrings;
  formats: readonly Format[];
  dateSystem: DateSystem;
  /** Whether a spreadsheet program calculated the formulas, and nothing asks for that to be done again. */
  trustsResults: boolean;
  hasConditionalFormats: boolean;
};

/** A `c` element: its `t` attribute, and the text of its `v` or `is` and of its `f`. */
export type StoredCell = { type: string; format: Format; value?: string; formula?: string };

const ERRORS = ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"];
/** LibreOffice trims a formula's text, and treats its escapes and line ends in another way than a plain text's. */
const UNUSUAL_RESULT = /^\s|\s$|[\p{Cc}\u2028\u2029]|_x[\dA-F]{1,4}_/iu;

function textCell(value: string, { keepsText }: Format): Cell | null {
  if (!keepsText) leaveToOffice("a format that changes text");
  return value === "" ? null : { type: "text", value };
}

function hasUsableResult({ type, value, formula = "" }: StoredCell, book: Book): boolean {
  if (!book.trustsResults || value === undefined || VOLATILE.test(formula)) return false;
  return type === "str" || (type === "n" && value !== "");
}

/** Null for a cell that shows nothing. */
export function cellOf(stored: StoredCell, book: Book): Cell | null {
  const { type, format, value } = stored;
  if (stored.formula !== undefined && !hasUsableResult(stored, book)) leaveToOffice("a formula to calculate");
  if (value === undefined) return null;
  if (type === "n") return value === "" ? null : numberCell(value, format, book.dateSystem);
  if (type === "s") {
    const text = /^\d+$/.test(value) ? book.strings(Number(value)) : undefined;
    return textCell(text ?? leaveToOffice("a missing text"), format);
  }
  if (type === "inlineStr" || (type === "str" && !UNUSUAL_RESULT.test(value))) return textCell(value, format);
  if (type === "e" && ERRORS.includes(value)) return textCell(value, format);
  if (type === "b" && format === GENERAL && (value === "0" || value === "1")) {
    return { type: "boolean", value: String(value === "1") };
  }
  return leaveToOffice("an unusual cell");
}
