import { createReadStream } from "node:fs";
import { CHOSEN_SHEET_PROPERTY } from "../../../catalog/operations/tables";
import { type XmlElement, type XmlHandlers, xmlReader } from "../../../readers/xml";
import type { Cell, Row } from "./cells";
import { withLogicalType } from "./logical";

// This reads only the flat ODS that LibreOffice has just written, whose prefixes are fixed.

type Attributes = XmlElement["attributes"];

/** A row without the empty cells at its end, and how many times it follows itself. */
export type RepeatedRow = Row & { repeats: number };

export type ReadSettings = {
  includeHidden: boolean;
  /** Whether to read each cell as a person sees it: a merged one over its whole area, and none that its format hides. */
  asShown: boolean;
};

/** `index` counts from 0. `droppedHidden` says whether anything hidden that held data was left out. */
export type SheetSummary = { index: number; name: string; width: number; droppedHidden: boolean };

/** A merged cell, its first column, and the row after its last. */
type Merge = { cell: Cell; column: number; endRow: number };

/** Comments and drawings hold paragraphs of their own, and charts hold whole tables. */
const NOT_CELL_CONTENT = /^(?:draw:|dr3d:|office:annotation$|table:shapes$|table:tracked-changes$)/;

const CELL_ELEMENTS = ["table:table-cell", "table:covered-table-cell"];

const count = (attributes: Attributes, name: string): number => Number(attributes[name] ?? 1);

/** A format such as 00000 or 000-00-0000 is how a sheet keeps a code's zeros. */
function isPadded(shown: string, value: string): boolean {
  return /^0\d[\d -]*$/.test(shown) && Number(shown.replace(/\D/g, "")) === Number(value);
}

function cellOf(attributes: Attributes, shown: string): Cell | null {
  const type = attributes["calcext:value-type"] === "error" ? "string" : attributes["office:value-type"];
  if (type === "float" || type === "currency" || type === "percentage") {
    const value = attributes["office:value"] ?? shown;
    return { type: "number", value, padded: isPadded(shown, value) ? shown : undefined };
  }
  if (type === "date" || type === "time" || type === "boolean") {
    return { type, value: attributes[`office:${type}-value`] ?? shown };
  }
  return shown === "" ? null : { type: "text", value: shown };
}

/** Collects the rows of one sheet from its XML. */
class SheetCollector {
  readonly summary: SheetSummary;
  /** The rows that are complete. The caller takes them away. */
  readonly rows: RepeatedRow[] = [];

  private blankRows = 0;
  private blankCells = 0;
  private cells: (Cell | null)[] = [];
  /** By column, the last merged cell that has covered it. */
  private readonly merges: (Merge | undefined)[] = [];

  /** For each column, how many of those before it are exported. */
  private readonly exportedBefore = [0];
  private column = 0;
  private row = 1;

  constructor(
    index: number,
    name: string,
    private readonly settings: ReadSettings,
  ) {
    this.summary = { index, name, width: 0, droppedHidden: false };
  }

  private isLeftOut(attributes: Attributes): boolean {
    return !this.settings.includeHidden && (attributes["table:visibility"] ?? "visible") !== "visible";
  }

  endColumn(attributes: Attributes): void {
    const repeats = count(attributes, "table:number-columns-repeated");
    const step = this.isLeftOut(attributes) ? 0 : 1;
    for (let done = 0; done < repeats; done++) this.exportedBefore.push((this.exportedBefore.at(-1) ?? 0) + step);
  }

  /** Columns past those that the sheet declares are visible. */
  private exportedUpTo(column: number): number {
    const declared = Math.min(column, this.exportedBefore.length - 1);
    return (this.exportedBefore[declared] ?? 0) + column - declared;
  }

  endCell({ name, attributes }: XmlElement, shown: string): void {
    const spanned = count(attributes, "table:number-columns-repeated");
    const cell = cellOf(attributes, shown);
    if (!this.settings.asShown) this.addCell(cell, spanned);
    else if (name === "table:covered-table-cell") for (let done = 0; done < spanned; done++) this.addCovered();
    else {
      const visible = this.unlessHiddenByFormat(withLogicalType(cell, attributes["table:formula"]), shown);
      this.noteMerge(attributes, visible);
      this.addCell(visible, spanned);
    }
  }

  /** The format ;;; hides a value. Many formats show 0 as nothing, which hides no secret. */
  private unlessHiddenByFormat(cell: Cell | null, shown: string): Cell | null {
    if (!cell || shown !== "" || cell.value === "0" || this.settings.includeHidden) return cell;
    this.summary.droppedHidden = true;
    return null;
  }

  private noteMerge(attributes: Attributes, cell: Cell | null): void {
    const columns = count(attributes, "table:number-columns-spanned");
    const rows = count(attributes, "table:number-rows-spanned");
    if (!cell || columns * rows === 1) return;
    const merge = { cell, column: this.column, endRow: this.row + rows };
    for (let at = 0; at < columns; at++) this.merges[this.column + at] = merge;
  }

  /** What a covered cell holds itself cannot be seen, so it never counts. */
  private addCovered(): void {
    const merge = this.merges[this.column];
    if (merge && this.row < merge.endRow) {
      const isFirstShown = this.exportedUpTo(merge.column) === this.exportedUpTo(this.column);
      this.addCell({ ...merge.cell, merged: isFirstShown ? "below" : "beside" }, 1);
    } else this.addCell(null, 1);
  }

  private addCell(cell: Cell | null, spanned: number): void {
    const repeats = this.exportedUpTo(this.column + spanned) - this.exportedUpTo(this.column);
    this.column += spanned;
    if (cell && !cell.merged && repeats < spanned) this.summary.droppedHidden = true;
    if (!cell || repeats === 0) {
      this.blankCells += repeats;
      return;
    }
    for (; this.blankCells > 0; this.blankCells--) this.cells.push(null);
    for (let done = 0; done < repeats; done++) this.cells.push(cell);
  }

  endRow(attributes: Attributes): void {
    const { cells, row, summary } = this;
    const repeats = count(attributes, "table:number-rows-repeated");
    if (this.isLeftOut(attributes)) summary.droppedHidden ||= cells.length > 0;
    else if (cells.length === 0) this.blankRows += repeats;
    else {
      if (this.blankRows > 0) this.rows.push({ number: row - this.blankRows, cells: [], repeats: this.blankRows });
      this.rows.push({ number: row, cells, repeats });
      summary.width = Math.max(summary.width, cells.length);
      this.blankRows = 0;
    }
    this.cells = [];
    this.row += repeats;
    this.column = 0;
    this.blankCells = 0;
  }
}

/** Follows the XML of a workbook, and has the rows of its chosen sheets collected. */
class WorkbookCollector implements XmlHandlers {
  readonly sheets: SheetCollector[] = [];

  /** Counted from 0. */
  private chosen = [0];
  private index = -1;
  /** Undefined outside the chosen sheets. */
  private sheet: SheetCollector | undefined;
  private skippedDepth = 0;
  private paragraphs: string[] = [];
  /** The text of the open paragraph or property. */
  private content: string | undefined;

  constructor(private readonly settings: ReadSettings) {}

  get finished(): boolean {
    return !this.sheet && this.sheets.length === this.chosen.length;
  }

  open = ({ name, attributes }: XmlElement): void => {
    if (this.skippedDepth > 0 || NOT_CELL_CONTENT.test(name)) this.skippedDepth++;
    else if (name === "table:table") this.startSheet(attributes);
    else if (name === "meta:user-defined") this.content = "";
    else if (!this.sheet) return;
    else if (name === "text:p") this.content = "";
    else if (name === "text:s") this.text(" ".repeat(count(attributes, "text:c")));
    else if (name === "text:tab") this.text("\t");
    else if (name === "text:line-break") this.text("\n");
  };

  text = (text: string): void => {
    if (this.skippedDepth === 0 && this.content !== undefined) this.content += text;
  };

  close = (element: XmlElement): void => {
    const { name, attributes } = element;
    if (this.skippedDepth > 0) this.skippedDepth--;
    else if (name === "meta:user-defined") this.endProperty(attributes);
    else if (!this.sheet) return;
    else if (name === "text:p") this.paragraphs.push(this.takeContent());
    else if (CELL_ELEMENTS.includes(name)) this.sheet.endCell(element, this.paragraphs.splice(0).join("\n"));
    else if (name === "table:table-column") this.sheet.endColumn(attributes);
    else if (name === "table:table-row") this.sheet.endRow(attributes);
    else if (name === "table:table") this.sheet = undefined;
  };

  private startSheet(attributes: Attributes): void {
    if (!this.chosen.includes(++this.index)) return;
    this.sheet = new SheetCollector(this.index, attributes["table:name"] ?? "", this.settings);
    this.sheets.push(this.sheet);
  }

  private takeContent(): string {
    const content = this.content ?? "";
    this.content = undefined;
    return content;
  }

  private endProperty(attributes: Attributes): void {
    const value = this.takeContent();
    if (attributes["meta:name"] === CHOSEN_SHEET_PROPERTY) this.chosen = value.split(",").map(Number);
  }
}

/** Hands over the rows of each chosen sheet in batches, without the empty ones at its end. */
export async function readChosenSheets(
  path: string,
  settings: ReadSettings,
  onRows: (sheetIndex: number, rows: RepeatedRow[]) => Promise<void>,
): Promise<SheetSummary[]> {
  const workbook = new WorkbookCollector(settings);
  const reader = xmlReader(workbook);
  for await (const piece of createReadStream(path, "utf8")) {
    reader.write(piece);
    for (const { summary, rows } of workbook.sheets) if (rows.length > 0) await onRows(summary.index, rows.splice(0));
    if (workbook.finished) break;
  }
  return workbook.sheets.map(({ summary }) => summary);
}
