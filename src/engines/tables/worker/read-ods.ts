import { createReadStream } from "node:fs";
import { CHOSEN_SHEET_PROPERTY } from "../../../catalog/operations/tables";
import { type XmlElement, type XmlHandlers, xmlReader } from "../../../readers/xml";

// This reads only the flat ODS that LibreOffice has just written, whose prefixes are fixed.

type Attributes = XmlElement["attributes"];

/** A row without the empty cells at its end, and how many times it follows itself. */
export type RepeatedRow = { cells: string[]; repeats: number };

/** Comments and drawings hold paragraphs of their own, and charts hold whole tables. */
const NOT_CELL_CONTENT = /^(?:draw:|dr3d:|office:annotation$|table:shapes$|table:tracked-changes$)/;

const count = (attributes: Attributes, name: string): number => Number(attributes[name] ?? 1);

function cellValue(attributes: Attributes, shown: string): string {
  if (attributes["calcext:value-type"] === "error") return shown;
  switch (attributes["office:value-type"]) {
    case "float":
    case "currency":
    case "percentage": {
      const value = attributes["office:value"] ?? shown;
      // A format such as 00000 is how a sheet keeps a postcode's zeros.
      return /^0\d+$/.test(shown) && Number(shown) === Number(value) ? shown : value;
    }
    case "date":
      return (attributes["office:date-value"] ?? shown).replace("T", " ");
    case "time":
      return (attributes["office:time-value"] ?? shown).replace(/PT(\d+)H(\d+)M([\d.]+)S/, "$1:$2:$3");
    case "boolean":
      return (attributes["office:boolean-value"] ?? shown).toUpperCase();
    default:
      return shown;
  }
}

/** Follows the XML of a workbook, and collects the rows of its chosen sheet. */
class SheetCollector implements XmlHandlers {
  /** Counted from 0. */
  chosenSheet = 0;
  finished = false;
  /** Whether a hidden row or column that held data was left out. */
  droppedHidden = false;
  /** The rows that are complete. The caller takes them away. */
  readonly rows: RepeatedRow[] = [];

  private sheet = -1;
  private skippedDepth = 0;
  private blankRows = 0;
  private blankCells = 0;
  private cells: string[] = [];
  private paragraphs: string[] = [];
  /** The text of the open paragraph or property. */
  private content: string | undefined;

  /** For each column, how many of those before it are exported. */
  private readonly exportedBefore = [0];
  private column = 0;

  constructor(private readonly includeHidden: boolean) {}

  private isLeftOut(attributes: Attributes): boolean {
    return !this.includeHidden && (attributes["table:visibility"] ?? "visible") !== "visible";
  }

  private get inChosenSheet(): boolean {
    return this.sheet === this.chosenSheet && !this.finished;
  }

  open = ({ name, attributes }: XmlElement): void => {
    if (this.skippedDepth > 0 || NOT_CELL_CONTENT.test(name)) this.skippedDepth++;
    else if (name === "table:table") this.sheet++;
    else if (name === "meta:user-defined") this.content = "";
    else if (!this.inChosenSheet) return;
    else if (name === "text:p") this.content = "";
    else if (name === "text:s") this.text(" ".repeat(count(attributes, "text:c")));
    else if (name === "text:tab") this.text("\t");
    else if (name === "text:line-break") this.text("\n");
  };

  text = (text: string): void => {
    if (this.skippedDepth === 0 && this.content !== undefined) this.content += text;
  };

  close = ({ name, attributes }: XmlElement): void => {
    if (this.skippedDepth > 0) this.skippedDepth--;
    else if (name === "meta:user-defined") this.endProperty(attributes);
    else if (!this.inChosenSheet) return;
    else if (name === "text:p") this.paragraphs.push(this.takeContent());
    else if (name === "table:table-cell" || name === "table:covered-table-cell") this.endCell(attributes);
    else if (name === "table:table-column") this.endColumn(attributes);
    else if (name === "table:table-row") this.endRow(attributes);
    else if (name === "table:table") this.finished = true;
  };

  private takeContent(): string {
    const content = this.content ?? "";
    this.content = undefined;
    return content;
  }

  private endProperty(attributes: Attributes): void {
    const value = this.takeContent();
    if (attributes["meta:name"] === CHOSEN_SHEET_PROPERTY) this.chosenSheet = Number(value);
  }

  private endColumn(attributes: Attributes): void {
    const repeats = count(attributes, "table:number-columns-repeated");
    const step = this.isLeftOut(attributes) ? 0 : 1;
    for (let done = 0; done < repeats; done++) this.exportedBefore.push((this.exportedBefore.at(-1) ?? 0) + step);
  }

  /** Columns past those that the sheet declares are visible. */
  private exportedUpTo(column: number): number {
    const declared = Math.min(column, this.exportedBefore.length - 1);
    return (this.exportedBefore[declared] ?? 0) + column - declared;
  }

  private endCell(attributes: Attributes): void {
    const value = cellValue(attributes, this.paragraphs.join("\n"));
    const spanned = count(attributes, "table:number-columns-repeated");
    const repeats = this.exportedUpTo(this.column + spanned) - this.exportedUpTo(this.column);
    this.column += spanned;
    this.paragraphs = [];
    if (value !== "" && repeats < spanned) this.droppedHidden = true;
    if (value === "" || repeats === 0) {
      this.blankCells += repeats;
      return;
    }
    for (; this.blankCells > 0; this.blankCells--) this.cells.push("");
    for (let done = 0; done < repeats; done++) this.cells.push(value);
  }

  private endRow(attributes: Attributes): void {
    const repeats = count(attributes, "table:number-rows-repeated");
    if (this.isLeftOut(attributes)) this.droppedHidden ||= this.cells.length > 0;
    else if (this.cells.length === 0) this.blankRows += repeats;
    else {
      if (this.blankRows > 0) this.rows.push({ cells: [], repeats: this.blankRows });
      this.rows.push({ cells: this.cells, repeats });
      this.blankRows = 0;
    }
    this.cells = [];
    this.column = 0;
    this.blankCells = 0;
  }
}

/** Hands over the chosen sheet's rows in batches, without the empty ones at its end. `sheet` is its index. */
export async function readChosenSheet(
  path: string,
  includeHidden: boolean,
  onRows: (rows: RepeatedRow[]) => Promise<void>,
): Promise<{ sheet: number; droppedHidden: boolean }> {
  const collector = new SheetCollector(includeHidden);
  const reader = xmlReader(collector);
  for await (const piece of createReadStream(path, "utf8")) {
    reader.write(piece);
    await onRows(collector.rows.splice(0));
    if (collector.finished) break;
  }
  return { sheet: collector.chosenSheet, droppedHidden: collector.droppedHidden };
}
