import { ConvertdError } from "../../../core/errors";
import { type DecimalMark, majority, provenMark } from "./numbers";
import type { CsvTable } from "./read-csv";

/** `width` is in ems. */
export type Column = { width: number; mark: DecimalMark | undefined };

export type Survey = { columns: Column[]; rows: number };

export const LIMITS = { rows: 1_048_576, columns: 16_384, characters: 32_767 };

/** Longer text wraps. */
export const MAX_WIDTH = 32;

/** No character is taken to be wider. */
export const WIDEST_CHARACTER = 1.02;

function characterWidth(character: string): number {
  if (character >= "\u1100" || "MWmw@%\t".includes(character)) return WIDEST_CHARACTER;
  return character > "z" || (character >= "A" && character <= "Z") ? 0.75 : 0.58;
}

const ASCII_WIDTHS = Float64Array.from({ length: 128 }, (_, code) => characterWidth(String.fromCharCode(code)));

/** A generous guess in ems, from a cell's longest line. */
export function textWidth(text: string): number {
  let widest = 0;
  let width = 0;
  for (let at = 0; at < text.length && widest <= MAX_WIDTH; at++) {
    const code = text.codePointAt(at) ?? 0;
    if (code > 0xffff) at++;
    if (code === 0x0a) width = 0;
    else width += code < 128 ? (ASCII_WIDTHS[code] ?? 0) : characterWidth(String.fromCodePoint(code));
    if (width > widest) widest = width;
  }
  return widest;
}

/** A row with one cell may spill into the empty ones beside it, as titles do. */
const isTitle = (row: string[]): boolean => row.every((cell, index) => index === 0 || cell === "");

function tooLarge(what: string, unit: keyof typeof LIMITS): ConvertdError {
  const most = LIMITS[unit].toLocaleString("en");
  return new ConvertdError(
    "limit_exceeded",
    `${what} has more than ${most} ${unit}, the most that a spreadsheet holds.`,
  );
}

/** Reads the whole table once, for its columns' widths and their decimal marks. */
export async function surveyTable(table: CsvTable): Promise<Survey> {
  const columns: { width: number; votes: number }[] = [];
  let rows = 0;
  let titleWidth = 0;
  for await (const row of table.rows()) {
    if (++rows > LIMITS.rows) throw tooLarge("The file", "rows");
    if (row.length > LIMITS.columns) throw tooLarge(`Row ${rows}`, "columns");
    const title = isTitle(row);
    for (let index = 0; index < row.length; index++) {
      const cell = row[index] ?? "";
      if (cell.length > LIMITS.characters) throw tooLarge(`Cell ${index + 1} of row ${rows}`, "characters");
      const column = columns[index] ?? { width: 2, votes: 0 };
      columns[index] = column;
      const mark = provenMark(cell);
      const width = textWidth(cell);
      if (mark) column.votes += mark === "." ? 1 : -1;
      if (title && width <= MAX_WIDTH && /\p{L}/u.test(cell)) titleWidth = Math.max(titleWidth, width);
      else column.width = Math.max(column.width, width);
    }
  }
  if (columns.length === 1 && columns[0]) columns[0].width = Math.max(columns[0].width, titleWidth);
  const overall = majority(columns.reduce((sum, { votes }) => sum + votes, 0));
  return {
    rows,
    columns: columns.map(({ width, votes }) => ({
      width: Math.min(width, MAX_WIDTH),
      mark: majority(votes) ?? overall,
    })),
  };
}
