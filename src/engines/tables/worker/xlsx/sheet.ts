import type { XmlElement, XmlHandlers } from "../../../../readers/xml";
import type { Cell } from "../cells";
import type { RepeatedRow } from "../read-ods";
import { LIMITS } from "../survey";
import { type Book, cellOf, type StoredCell } from "./cell";
import { type Format, GENERAL } from "./formats";
import { leaveToOffice } from "./package";
import { StringItem } from "./strings";

type Attributes = Partial<XmlElement["attributes"]>;

/** Column widths count in digits, and row heights in points. */
const LEAST_VISIBLE_SIZE = 0.5;
/** How many cells and characters are handed over together, and how many one row may have. */
const HELD = { batch: 50_000, most: 8_000_000 };

export const isOn = (value: string | undefined): boolean => value === "1" || value === "true";

/** The column of a name such as B7, counted from 1, or 0 if the name is not of that row. */
function columnIn(name: string, row: string): number {
  let column = 0;
  for (let at = 0; at < name.length - row.length; at++) {
    const letter = name.charCodeAt(at) - 64;
    if (letter < 1 || letter > 26) return 0;
    column = column * 26 + letter;
  }
  return name.endsWith(row) ? column : 0;
}

/** Collects the rows of one worksheet from its XML. */
export class SheetReader implements XmlHandlers {
  width = 0;
  droppedHidden = false;
  hasData = false;
  /** LibreOffice may or may not count an empty text as data. */
  hasEmptyText = false;
  hasRows = false;
  isInRow = false;

  private readonly rows: RepeatedRow[] = [];
  /** The cells and characters in `rows` and `cells`. A few bytes of XML can stand for very many of either. */
  private held = 0;
  private readonly hiddenColumns = new Set<number>();
  /** For each column, its place among those that are exported. */
  private readonly places: number[] = [];
  private readonly columnFormats: Format[] = [];
  private lastDeclaredColumn = 0;
  private isInRows = false;
  private row = { number: 0, name: "", isLeftOut: false, format: GENERAL };
  private column = 0;
  private blankRows = 0;
  private cells: (Cell | null)[] = [];
  private cell: StoredCell | undefined;
  private field: "value" | "formula" | undefined;
  private readonly inline = new StringItem();

  constructor(
    private readonly book: Book,
    private readonly onRows: (rows: RepeatedRow[]) => void,
  ) {}

  open = ({ name, attributes }: XmlElement): void => {
    if (!this.isInRows) this.openSetting(name, attributes);
    else if (this.cell) this.openInCell(this.cell, name, attributes);
    else if (name === "c" && this.isInRow) this.cell = this.startCell(attributes.r, attributes.s, attributes.t);
    else if (name === "row" && !this.isInRow) this.startRow(attributes);
    else leaveToOffice("an unknown element among the rows");
  };

  text = (text: string): void => {
    if (this.cell && this.field) this.cell[this.field] += text;
    else this.inline.text(text);
  };

  close = ({ name }: XmlElement): void => {
    this.field = undefined;
    if (!this.isInRows) return;
    if (!this.cell) {
      if (name === "row") this.endRow();
      else this.endRows();
    } else if (name === "c") this.endCell(this.cell);
    else if (name === "is") this.cell.value = this.inline.take();
    else this.inline.close(name);
  };

  private openSetting(name: string, attributes: Attributes): void {
    if (name === "sheetData") this.startRows();
    else if (name === "col") this.addColumns(attributes);
    else if (name === "hyperlink" || name === "scenario") leaveToOffice("something that changes cells");
    else if (name === "mergeCell" && this.book.asShown) leaveToOffice("merged cells");
    else if (name === "sheetFormatPr" && isOn(attributes.zeroHeight)) leaveToOffice("rows that are hidden by default");
    else if (name === "cfRule" && this.book.hasConditionalFormats) leaveToOffice("conditional number formats");
  }

  private formatOf(style: string): Format {
    return this.book.formats[Number(style)] ?? leaveToOffice("a missing style");
  }

  private isLeftOut(hidden: string | undefined, size: string | undefined): boolean {
    if (!isOn(hidden) && Number(size) < LEAST_VISIBLE_SIZE) leaveToOffice("a row or column without a size");
    return isOn(hidden) && !this.book.includeHidden;
  }

  private addColumns({ min, max, hidden, width, style }: Attributes): void {
    const first = Number(min);
    const last = Math.min(Number(max), LIMITS.columns);
    if (this.hasRows || !(first > this.lastDeclaredColumn && first <= last)) leaveToOffice("columns out of order");
    this.lastDeclaredColumn = last;
    const isLeftOut = this.isLeftOut(hidden, width);
    for (let column = first; column <= last; column++) {
      if (isLeftOut) this.hiddenColumns.add(column);
      if (style !== undefined) this.columnFormats[column] = this.formatOf(style);
    }
  }

  private startRows(): void {
    if (this.hasRows) leaveToOffice("two lists of rows");
    this.hasRows = true;
    this.isInRows = true;
    let place = 0;
    for (let column = 1; column <= LIMITS.columns; column++) {
      this.places[column] = this.hiddenColumns.has(column) ? -1 : place++;
    }
  }

  private endRows(): void {
    this.isInRows = false;
    this.handOver();
  }

  private handOver(): void {
    this.onRows(this.rows.splice(0));
    this.held = 0;
  }

  startRow({ r, hidden, ht, s }: Attributes): void {
    const previous = this.row.number;
    const number = r === undefined ? previous + 1 : Number(r);
    if (!Number.isInteger(number) || number <= previous || number > LIMITS.rows) leaveToOffice("rows out of order");
    this.blankRows += number - previous - 1;
    const format = s === undefined ? GENERAL : this.formatOf(s);
    this.row = { number, name: String(number), isLeftOut: this.isLeftOut(hidden, ht), format };
    this.column = 0;
    this.isInRow = true;
  }

  startCell(name?: string, style?: string, type = "n", value?: string): StoredCell {
    const column = name === undefined ? this.column + 1 : columnIn(name, this.row.name);
    if (column <= this.column || column > LIMITS.columns) leaveToOffice("cells out of order");
    this.column = column;
    // Programs disagree on whether a cell without a style has that of its row or column.
    const mayInherit = this.row.format !== GENERAL || (this.columnFormats[column] ?? GENERAL) !== GENERAL;
    if (style === undefined && mayInherit) leaveToOffice("a cell without the style of its row or column");
    return { type, format: this.formatOf(style ?? "0"), value, formula: undefined };
  }

  private openInCell(cell: StoredCell, name: string, { t: formulaType = "normal" }: Attributes): void {
    if (name === "v" && cell.type !== "inlineStr") this.field = "value";
    else if (name === "f" && (formulaType === "normal" || formulaType === "shared")) this.field = "formula";
    else if (cell.type === "inlineStr" && name !== "v" && name !== "f") this.inline.open(name);
    else leaveToOffice("an unusual cell");
    if (this.field) cell[this.field] = "";
  }

  endCell(stored: StoredCell): void {
    this.cell = undefined;
    const cell = cellOf(stored, this.book);
    if (!cell) {
      this.hasEmptyText ||= stored.value !== undefined;
      return;
    }
    this.hasData = true;
    const place = this.places[this.column] ?? -1;
    if (place < 0 || this.row.isLeftOut) {
      this.droppedHidden = true;
      return;
    }
    this.held += place + 1 - this.cells.length + cell.value.length;
    if (this.held > HELD.most) leaveToOffice("a very long row");
    while (this.cells.length < place) this.cells.push(null);
    this.cells.push(cell);
  }

  endRow(): void {
    this.isInRow = false;
    const { cells, blankRows } = this;
    const { number, isLeftOut } = this.row;
    if (cells.length === 0) {
      if (!isLeftOut) this.blankRows++;
      return;
    }
    if (blankRows > 0) this.rows.push({ number: number - blankRows, cells: [], repeats: blankRows });
    this.rows.push({ number, cells, repeats: 1 });
    this.width = Math.max(this.width, cells.length);
    this.blankRows = 0;
    this.cells = [];
    if (this.held > HELD.batch) this.handOver();
  }
}
