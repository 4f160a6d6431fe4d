import type { DateOrder } from "../../../../catalog/options/sheets";
import { ConvertdError } from "../../../../core/errors";
import { quoted } from "../../../../core/spelling";
import type { Reporter } from "../../../../system/own-workers";
import type { Cell, Row } from "../cells";
import { majority } from "../numbers";
import { writePieces } from "../write-file";
import { Column, type Conventions, orderOf } from "./column";
import { findLayout, type Layout } from "./header";
import { distinctKeys, headingOf } from "./keys";

// Each sheet is read three times: its start for the header, all of it for its columns' types, and again to write it.

export type JsonSettings = { headerRow?: number; dateOrder?: DateOrder };

/** `delimiter` is that of the text which the sheet came from, if any. */
export type Sheet = { name: string; delimiter?: string; rows(): AsyncIterable<Row> };

const SAMPLE_ROWS = 60;
const SAMPLE_CHARACTERS = 4_000_000;

const holdsValue = (cell: Cell | null): cell is Cell => cell !== null && cell.value.trim() !== "";

/** From row `first` on, without the blank rows and those that only continue merged cells. */
async function* filledRows(sheet: Sheet, first: number): AsyncGenerator<Row> {
  for await (const { number, cells } of sheet.rows()) {
    if (number < first || !cells.some((cell) => holdsValue(cell) && !cell.merged)) continue;
    const trimmed = cells.slice(0, cells.findLastIndex(holdsValue) + 1);
    yield { number, cells: trimmed.map((cell) => (holdsValue(cell) ? cell : null)) };
  }
}

async function layoutOf(sheet: Sheet, headerRow: number | undefined): Promise<Layout> {
  const sample: Row[] = [];
  let characters = 0;
  for await (const row of filledRows(sheet, headerRow ?? 0)) {
    for (const cell of row.cells) characters += cell?.value.length ?? 1;
    if (sample.push(row) === SAMPLE_ROWS || characters > SAMPLE_CHARACTERS) break;
  }
  if (headerRow && sample[0]?.number !== headerRow) {
    const message = `header_row is ${headerRow}, but that row of sheet ${quoted(sheet.name)} is empty or hidden.`;
    throw new ConvertdError("invalid_range", message);
  }
  return findLayout(sample, headerRow);
}

function warnOfLayout({ warn }: Reporter, sheet: Sheet, { above, header }: Layout): void {
  const where = `sheet ${quoted(sheet.name)}`;
  const title = above[0]?.cells.find(holdsValue)?.value;
  if (title !== undefined) {
    const what = `What stands above the table in ${where} was left out, starting with ${quoted(title)}.`;
    warn("title_dropped", `${what} If the table starts elsewhere, set header_row.`);
  }
  if (header.length > 0) return;
  warn(
    "header_missing",
    `No header was found in ${where}, so its columns are numbered. If it has one, set header_row.`,
  );
}

/** A cell that is merged across columns counts only in the first. */
const ownCell = (cell: Cell | null | undefined): Cell | undefined =>
  cell && cell.merged !== "beside" ? cell : undefined;

async function surveyColumns(rows: AsyncIterable<Row>, header: readonly Row[]): Promise<Column[]> {
  const columns: Column[] = [];
  function widenTo(width: number): void {
    while (columns.length < width) columns.push(new Column(headingOf(header, columns.length)));
  }
  for (const { cells } of header) widenTo(cells.length);
  for await (const { cells } of rows) {
    widenTo(cells.length);
    for (const [at, cell] of cells.entries()) if (cell && ownCell(cell)) columns[at]?.see(cell);
  }
  return columns;
}

function conventionsOf(sheet: Sheet, columns: readonly Column[], settings: JsonSettings): Conventions {
  return {
    delimiter: sheet.delimiter ?? ",",
    mark: majority(columns.reduce((sum, { markVotes }) => sum + markVotes, 0)),
    dateOrder: settings.dateOrder ?? orderOf(new Set(columns.flatMap(({ provenOrders }) => [...provenOrders]))),
  };
}

/** The objects are spelled by hand, so that keys keep their order and `__proto__` is one like any other. */
async function* rowObjects(job: Reporter, sheet: Sheet, settings: JsonSettings): AsyncGenerator<string> {
  const layout = await layoutOf(sheet, settings.headerRow);
  if (settings.headerRow === undefined) warnOfLayout(job, sheet, layout);
  const { above, header } = layout;
  const firstRow = ((header.at(-1) ?? above.at(-1))?.number ?? 0) + 1;
  const columns = await surveyColumns(filledRows(sheet, firstRow), header);
  const conventions = conventionsOf(sheet, columns, settings);
  const keys = distinctKeys(columns.map((_, at) => headingOf(header, at)));
  const kept = columns
    .map((column, at) => ({ column, at, key: JSON.stringify(keys[at]) }))
    .filter(({ column, at }) => !column.isEmpty || header.some(({ cells }) => ownCell(cells[at])));

  let count = 0;
  for await (const { cells } of filledRows(sheet, firstRow)) {
    const fields = kept.map(({ column, at, key }) => {
      const cell = ownCell(cells[at]);
      return `${key}:${cell ? column.json(cell, conventions) : "null"}`;
    });
    yield `${count++ > 0 ? "," : ""}\n{${fields.join(",")}}`;
  }

  if (count === 0 && settings.headerRow === undefined) {
    job.warn("header_only", `Sheet ${quoted(sheet.name)} holds only a header. If that is data, set header_row to 0.`);
  }
  const ambiguous = columns.find(({ ambiguousDate }) => ambiguousDate)?.ambiguousDate;
  if (ambiguous) {
    const what = `Dates such as ${quoted(ambiguous)} were kept as text, because either number could be the month.`;
    job.warn("dates_ambiguous", `${what} Set date_order to dmy or mdy.`);
  }
}

/** Writes `{"SHEET": [row objects]}`, with one row on each line. */
export function writeJson(
  job: Reporter,
  path: string,
  sheets: readonly Sheet[],
  settings: JsonSettings,
): Promise<void> {
  async function* pieces(): AsyncGenerator<string> {
    for (const [at, sheet] of sheets.entries()) {
      yield `${at === 0 ? "{" : ",\n"}${JSON.stringify(sheet.name)}:[`;
      yield* rowObjects(job, sheet, settings);
      yield "\n]";
    }
    yield "}\n";
  }
  return writePieces(path, pieces());
}
