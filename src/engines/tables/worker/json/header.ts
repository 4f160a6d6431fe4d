import type { Cell, Row } from "../cells";
import { lookOf } from "./written";

// Finds where a table starts, from the first rows of its sheet that hold anything.

export type Layout = {
  /** Titles and notes above the table. */
  above: Row[];
  /** None, one, or several where merged headings group those below them. */
  header: Row[];
};

const YEAR = /^(?:19|20)\d\d$/;
/** Such as an amount with its currency, which stays text but is no heading. */
const AMOUNT = /^[^\p{L}]*\d[^\p{L}]*$/u;

/** A merged cell counts once. */
const ownCells = ({ cells }: Row): Cell[] => cells.filter((cell): cell is Cell => !!cell && cell.merged !== "beside");

const filled = (row: Row): number => ownCells(row).length;

function kindOf({ type, value }: Cell): string {
  if (type === "number") return YEAR.test(value) ? "year" : type;
  if (type !== "text" && type !== "written") return type;
  const text = value.trim();
  if (YEAR.test(text)) return "year";
  const look = lookOf(text);
  if (look === "code") return "number";
  return look === "text" && AMOUNT.test(text) ? "amount" : look;
}

const isLabel = (cell: Cell): boolean => ["text", "missing"].includes(kindOf(cell));

const hasOnlyLabels = (row: Row): boolean => ownCells(row).every(isLabel);

/** Columns are often headed 1, 2, 3 after a first label. */
function countsUp(row: Row): boolean {
  const numbers = ownCells(row)
    .filter((cell) => !isLabel(cell))
    .map(({ value }) => Number(value));
  return numbers.length >= 3 && numbers.every((number, at) => number === (numbers[0] ?? 0) + at);
}

/** Whether a row differs from those below it as headings do. With no sign either way, it is taken for the header. */
function isHeader(row: Row, below: readonly Row[]): boolean {
  if (hasOnlyLabels(row)) return true;
  let votes = 0;
  for (const [column, cell] of row.cells.entries()) {
    const under = below.flatMap(({ cells }) => cells[column] ?? []).map(kindOf);
    if (!cell || under.length === 0) continue;
    const kind = kindOf(cell);
    const isUsual = under.filter((other) => other === kind).length * 2 >= under.length;
    if (!isUsual) votes += kind === "number" ? 0 : 1;
    else if (!isLabel(cell)) votes--;
  }
  return votes > 0 || (countsUp(row) && !below.some(countsUp));
}

/** Whether `row` has merged headings, such as a year over its quarters, that `next` divides. */
function groups(row: Row, next: Row | undefined, below: readonly Row[]): boolean {
  if (next?.number !== row.number + 1) return false;
  const isDivided = row.cells.some(
    (cell, column) => cell?.merged === "beside" && next.cells[column] && !next.cells[column].merged,
  );
  const isLoneTitle = filled(row) === 1 && row.cells.findIndex(Boolean) <= next.cells.findIndex(Boolean);
  return isDivided && !isLoneTitle && isHeader(next, below);
}

const isNote = (row: Row): boolean => /^# \S|:\s*$/.test(ownCells(row)[0]?.value ?? "");

/** Whether `row` is a title, or a note such as "Account: 12", above a table whose header is `header`. */
function standsAbove(row: Row, header: Row, isSetApart: boolean): boolean {
  if (isSetApart || isNote(row)) return true;
  // A header may lack some headings, but it reaches the table's last column.
  if (row.cells.findLastIndex((cell) => cell && !cell.merged) + 1 >= header.cells.length) return !hasOnlyLabels(row);
  return filled(row) === 1 || filled(row) * 2 <= filled(header) || !hasOnlyLabels(row);
}

/** How many cells the table's rows usually fill. The later rows are asked, because the first may be titles. */
function usualWidth(rows: readonly Row[]): number {
  const widths = rows.slice(Math.floor(rows.length / 2)).map(filled);
  return widths.sort((first, second) => first - second)[Math.floor(widths.length / 2)] ?? 0;
}

/** In a table of one column, only a gap, and then a label over values, tell a title. */
function isTitleOfList(row: Row, [next, value]: readonly Row[]): boolean {
  if (!next || !value || filled(row) > 1 || next.number === row.number + 1) return false;
  return hasOnlyLabels(next) && !hasOnlyLabels(value);
}

/** Whether a row comes before the table. `usual` is how many cells the table's rows fill. */
function isAboveTable(row: Row, below: readonly Row[], usual: number): boolean {
  if (groups(row, below[0], below.slice(1))) return false;
  const widerAt = below.findIndex((other) => filled(other) > filled(row));
  const wider = below[widerAt];
  if (!wider) return isTitleOfList(row, below) || isNoteAboveGap(row, below);
  const isSetApart = wider.number - (below[widerAt - 1] ?? row).number > 1;
  if (filled(row) === 1 && (usual > 2 || (isSetApart && usual > 1))) return true;
  const headsRows = filled(row) === 1 ? usual === 1 : hasOnlyLabels(row) && isOverValues(row, below[0]);
  if (widerAt > 0 && headsRows) return false;
  const rest = below.slice(widerAt + 1);
  const isPlainHeader = hasOnlyLabels(wider) && usual >= filled(wider) && !rest.every(hasOnlyLabels);
  if (isPlainHeader && row.cells.length < wider.cells.length) return true;
  const isLastAndUnsure = rest.length === 0 && filled(row) > 1;
  return !isLastAndUnsure && isHeader(wider, rest) && standsAbove(row, wider, isSetApart);
}

/** Above a table of two columns, a note such as "Account: 12" is as wide as the table. */
function isNoteAboveGap(row: Row, below: readonly Row[]): boolean {
  const afterGap = below.find(({ number }, at) => number > row.number + at + 1);
  return isNote(row) && afterGap !== undefined && hasOnlyLabels(afterGap);
}

/** A note is a label and its value, so a first column of values, or more than two columns, make a table. */
function isOverValues(row: Row, next: Row | undefined): boolean {
  const [first] = next ? ownCells(next) : [];
  return filled(row) > 2 || (first !== undefined && !isLabel(first));
}

/** `chosen` is the number of the header's row, with which `rows` then start, or 0 for none. */
export function findLayout(rows: readonly Row[], chosen: number | undefined): Layout {
  if (chosen === 0) return { above: [], header: [] };
  const usual = usualWidth(rows);
  const start = rows.findIndex((row, at) => chosen !== undefined || !isAboveTable(row, rows.slice(at + 1), usual));
  const [first, ...below] = rows.slice(start);
  const above = rows.slice(0, start);
  if (!first) return { above, header: [] };
  const header = [first];
  for (const [at, next] of below.entries()) {
    if (!groups(header.at(-1) ?? first, next, below.slice(at + 1))) break;
    header.push(next);
  }
  const isHeaded = chosen !== undefined || header.length > 1 || isHeader(first, below);
  return { above, header: isHeaded ? header : [] };
}
