import { decodeHTML } from "entities";
import { ConvertdError } from "../../../core/errors";
import type { OpenLink } from "../../../readers/html/linked-files";
import { withoutHiddenParts } from "../../../readers/html/shown";
import type { WorkerJob } from "../../../system/own-workers";
import type { CsvTable } from "./read-csv";

type Element = HTMLRewriterTypes.Element;

const MAX_COLUMN_SPAN = 1000;
const MAX_CELLS = 20_000_000;
const UNSHOWN = new Set(["script", "style", "title", "template", "xml", "svg", "noframes", "select"]);
const ENDS_LINE = /^(br|p|div|li|h[1-6]|pre|hr|dt|dd|blockquote|caption|section|header|footer)$/;

/** A table that is being read. `coveredRows` counts, for each column, the rows that a merged cell has yet to cover. */
type OpenTable = { row: string[]; coveredRows: number[]; cell?: { text: string; columns: number; rows: number } };

type Sheet = {
  rows: string[][];
  cellCount: number;
  /** Innermost last. */
  tables: OpenTable[];
  /** Text outside any cell. */
  looseText: string;
  unshownDepth: number;
  pictures: number;
};

/** Exports write ="007" to stop Excel from dropping the zeros. */
export function withoutTextFormula(cell: string): string {
  return /^="([^"]*)"$/.exec(cell)?.[1] ?? cell;
}

function shownText(markup: string): string {
  const lines = decodeHTML(markup).replaceAll("\u00a0", " ").split("\n");
  const text = lines
    .map((line) => line.replace(/ +/g, " ").trim())
    .filter(Boolean)
    .join("\n");
  return withoutTextFormula(text);
}

function countCells(sheet: Sheet, added: number): void {
  sheet.cellCount += added;
  if (sheet.cellCount <= MAX_CELLS) return;
  throw new ConvertdError(
    "limit_exceeded",
    `The page's tables have more than ${MAX_CELLS.toLocaleString("en")} cells.`,
  );
}

function endLooseText(sheet: Sheet): void {
  for (const line of shownText(sheet.looseText).split("\n")) if (line) sheet.rows.push([line]);
  sheet.looseText = "";
}

function endCell(sheet: Sheet, table: OpenTable): void {
  const { row, coveredRows, cell } = table;
  if (!cell) return;
  const lengthBefore = row.length;
  while (coveredRows[row.length]) row.push("");
  for (let column = 0; column < cell.columns; column++) {
    coveredRows[row.length] = cell.rows;
    row.push(column === 0 ? shownText(cell.text) : "");
  }
  countCells(sheet, row.length - lengthBefore);
  table.cell = undefined;
}

function endRow(sheet: Sheet, table: OpenTable): void {
  endCell(sheet, table);
  if (table.row.length === 0) return;
  // The empty cells of a table that only lays out other tables make no row.
  if (table.row.length > 1 || table.row[0] !== "" || table.coveredRows.length > 1) sheet.rows.push(table.row);
  table.row = [];
}

function startRow(sheet: Sheet, table: OpenTable): void {
  endRow(sheet, table);
  countCells(sheet, table.coveredRows.length > MAX_COLUMN_SPAN ? table.coveredRows.length : 0);
  table.coveredRows = table.coveredRows.map((rows) => Math.max(0, rows - 1));
}

function startCell(sheet: Sheet, table: OpenTable, element: Element): void {
  endCell(sheet, table);
  endLooseText(sheet);
  const span = (name: string): number => Math.max(1, Number.parseInt(element.getAttribute(name) ?? "", 10) || 1);
  table.cell = { text: "", columns: Math.min(span("colspan"), MAX_COLUMN_SPAN), rows: span("rowspan") };
}

function endTable(sheet: Sheet): void {
  const table = sheet.tables.pop();
  if (table) endRow(sheet, table);
}

function startTable(sheet: Sheet, element: Element): void {
  const outer = sheet.tables.at(-1);
  if (outer) endRow(sheet, outer);
  endLooseText(sheet);
  if (!outer && sheet.rows.length > 0 && (sheet.rows.at(-1)?.length ?? 0) > 1) sheet.rows.push([""]);
  sheet.tables.push({ row: [], coveredRows: [] });
  element.onEndTag(() => endTable(sheet));
}

function addText(sheet: Sheet, text: string): void {
  if (sheet.unshownDepth > 0) return;
  const table = sheet.tables.at(-1);
  if (table?.cell) table.cell.text += text;
  else sheet.looseText += text;
}

function addElement(sheet: Sheet, element: Element): void {
  if (sheet.unshownDepth > 0) return;
  const tag = element.tagName;
  const table = sheet.tables.at(-1);
  if (UNSHOWN.has(tag) && element.canHaveContent) {
    sheet.unshownDepth++;
    element.onEndTag(() => void sheet.unshownDepth--);
  } else if (tag === "table") startTable(sheet, element);
  else if (table && tag === "tr") startRow(sheet, table);
  else if (table && (tag === "td" || tag === "th")) startCell(sheet, table, element);
  else if (tag === "img") sheet.pictures++;
  else if (ENDS_LINE.test(tag)) {
    addText(sheet, "\n");
    if (element.canHaveContent) element.onEndTag(() => addText(sheet, "\n"));
  }
}

/** A page's tables, one below the other, as the text that their cells show. Each line outside them is a row too. */
export function pageTable(html: string, warn: WorkerJob["warn"], open?: OpenLink): CsvTable {
  const sheet: Sheet = { rows: [], cellCount: 0, tables: [], looseText: "", unshownDepth: 0, pictures: 0 };
  // Some exports hold rows with no table around them.
  const hasBareRows = !/<table\b/i.test(html) && /<tr\b/i.test(html);
  new HTMLRewriter()
    .on("*", { element: (element) => addElement(sheet, element) })
    .onDocument({ text: ({ text }) => addText(sheet, text.replace(/[\t\r\n\f]/g, " ")) })
    .transform(withoutHiddenParts(hasBareRows ? `<table>${html}</table>` : html, warn, open));
  while (sheet.tables.length > 0) endTable(sheet);
  endLooseText(sheet);

  if (!sheet.rows.some((row) => row.some(Boolean))) {
    throw new ConvertdError("nothing_to_convert", "The page holds no table or text. Scripts are not run.");
  }
  if (sheet.pictures > 0)
    warn("images_dropped", `A page's pictures are not put into a table: ${sheet.pictures} left out.`);
  return {
    delimiter: ",",
    async *rows() {
      yield* sheet.rows;
    },
  };
}
