import { extname } from "node:path";
import { ConvertdError } from "../../../core/errors";
import { type XmlElement, type XmlHandlers, xmlReader } from "../../../readers/xml";
import { readZipEntry, type ZipEntry, zipFileEntries } from "../../../readers/zip";
import {
  type Block,
  type Cell,
  headingOf,
  type Inline,
  isBlank,
  labelled,
  type Picture,
  textRun,
  type Warn,
} from "./content";
import { warnOfLosses } from "./losses";
import { requireFewCells } from "./plain";

// This reads only the ods that LibreOffice has just written. There every formula has its result, and every cell the
// text that its number format gives it. The library would print 15% as 0.15, and cannot tell which rows are hidden.

type Attributes = XmlElement["attributes"];

/** A row holds its cells by the number of their column. `beside` is what floats over the cells. */
type Sheet = { name: string; rows: Map<number, Cell>[]; beside: Block[] };

const SKIPPED = /^(office:annotation|table:tracked-changes|table:content-validations|table:dde-links|office:forms)$/;
const SHAPE = /^draw:(frame|custom-shape|rect|ellipse|caption|line|connector|polygon|path)$/;

const isHidden = (attributes: Attributes): boolean => (attributes["table:visibility"] ?? "visible") !== "visible";

const count = (attributes: Attributes, name: string): number => Number(attributes[name] ?? 1);

class WorkbookCollector implements XmlHandlers {
  readonly sheets: Sheet[] = [];
  readonly pictures: { picture: Picture; part: string }[] = [];
  readonly losses = { comments: 0, charts: 0 };
  /** The page styles of the sheets that are shown. */
  readonly pageStyles = new Set<string | undefined>();
  hiddenSheets = 0;
  droppedHiddenCells = false;

  private readonly sheetStyles = new Map<string, Attributes>();
  private style: Attributes = {};
  private skippedDepth = 0;
  private hiddenColumns: boolean[] = [];
  private row = new Map<number, Cell>();
  private isRowHidden = false;
  private column = 0;
  private cell: Cell = [];
  private cellCount = 0;
  private shapeDepth = 0;
  private paragraph: Inline[] | undefined;
  private link: Inline[] | undefined;

  open = ({ name, attributes }: XmlElement): void => {
    if (name === "office:annotation" && this.skippedDepth === 0) this.losses.comments++;
    if (this.skippedDepth > 0 || SKIPPED.test(name)) this.skippedDepth++;
    else if (name === "style:style") this.style = attributes;
    else if (name === "style:table-properties") this.addSheetStyle(attributes);
    else if (name === "table:table") this.startSheet(attributes);
    else if (name === "table:table-row") this.isRowHidden = isHidden(attributes);
    else if (name === "text:p") this.paragraph = [];
    else if (name === "text:a") this.startLink(attributes);
    else if (name === "text:s" || name === "text:tab") this.text(" ");
    else if (name === "text:line-break") this.text("\n");
    else if (name === "draw:object" || name === "draw:object-ole") this.losses.charts++;
    else if (name === "draw:image") this.addPicture(attributes["xlink:href"] ?? "");
    else if (SHAPE.test(name)) this.startShape(attributes);
  };

  text = (text: string): void => {
    if (this.skippedDepth === 0) (this.link ?? this.paragraph)?.push(textRun(text));
  };

  close = ({ name, attributes }: XmlElement): void => {
    if (this.skippedDepth > 0) this.skippedDepth--;
    else if (name === "text:p") this.endParagraph();
    else if (name === "text:a") this.link = undefined;
    else if (name === "table:table-cell" || name === "table:covered-table-cell") this.endCell(name, attributes);
    else if (name === "table:table-row") this.endRow(attributes);
    else if (name === "table:table-column") this.endColumn(attributes);
    else if (SHAPE.test(name)) this.shapeDepth--;
  };

  private addSheetStyle(attributes: Attributes): void {
    this.sheetStyles.set(this.style["style:name"] ?? "", { ...this.style, ...attributes });
  }

  private startSheet(attributes: Attributes): void {
    const style = this.sheetStyles.get(attributes["table:style-name"] ?? "");
    this.hiddenColumns = [];
    if (style?.["table:display"] === "false") {
      this.hiddenSheets++;
      this.skippedDepth++;
      return;
    }
    this.pageStyles.add(style?.["style:master-page-name"]);
    this.sheets.push({ name: attributes["table:name"] ?? "", rows: [], beside: [] });
  }

  private startShape(attributes: Attributes): void {
    // A shape that is anchored in a hidden row is hidden with it.
    this.droppedHiddenCells ||= this.isRowHidden;
    if (this.isRowHidden || (attributes["drawooo:display"] ?? attributes["draw:display"]) === "none")
      this.skippedDepth++;
    else this.shapeDepth++;
  }

  private startLink(attributes: Attributes): void {
    this.link = [];
    this.paragraph?.push({ kind: "link", address: attributes["xlink:href"] ?? "", content: this.link });
  }

  private addPicture(part: string): void {
    if (!part.startsWith("Pictures/")) return;
    const picture: Picture = { kind: "picture", alt: "", extension: extname(part).slice(1) };
    this.pictures.push({ picture, part });
    this.sheets.at(-1)?.beside.push({ kind: "paragraph", content: [picture] });
  }

  private endParagraph(): void {
    const block: Block = { kind: "paragraph", content: this.paragraph ?? [] };
    this.paragraph = undefined;
    if (!isBlank(block)) (this.shapeDepth > 0 ? this.sheets.at(-1)?.beside : this.cell)?.push(block);
  }

  private endColumn(attributes: Attributes): void {
    const repeats = count(attributes, "table:number-columns-repeated");
    for (let done = 0; done < repeats; done++) this.hiddenColumns.push(isHidden(attributes));
  }

  private endCell(name: string, attributes: Attributes): void {
    const first = this.column;
    this.column += count(attributes, "table:number-columns-repeated");
    if (this.cell.length === 0) return;
    // What a merged cell covers is not shown.
    for (let column = first; column < this.column && name === "table:table-cell"; column++) {
      if (this.hiddenColumns[column]) this.droppedHiddenCells = true;
      else this.row.set(column, this.cell);
    }
    this.cell = [];
  }

  private endRow(attributes: Attributes): void {
    if (isHidden(attributes)) this.droppedHiddenCells ||= this.row.size > 0;
    else if (this.row.size > 0) {
      const repeats = count(attributes, "table:number-rows-repeated");
      this.cellCount += repeats * this.row.size;
      requireFewCells(this.cellCount);
      for (let done = 0; done < repeats; done++) this.sheets.at(-1)?.rows.push(this.row);
    }
    this.row = new Map();
    this.isRowHidden = false;
    this.column = 0;
  }
}

/** Rows of one cell above a wider table are its title, and must not become its header. Empty columns are left out. */
function sheetBlocks({ name, rows, beside }: Sheet): Block[] {
  if (rows.length === 0 && beside.length === 0) return [];
  const headerAt = Math.max(
    0,
    rows.findIndex((row) => row.size > 1),
  );
  const titles = rows.slice(0, headerAt).flatMap((row) => [...row.values()].flat());
  const body = rows.slice(headerAt);
  const used = new Set<number>();
  for (const row of body) for (const column of row.keys()) used.add(column);
  const columns = [...used].sort((one, other) => one - other);
  requireFewCells(body.length * columns.length);
  const table: Block = { kind: "table", rows: body.map((row) => columns.map((column) => row.get(column) ?? [])) };
  return [headingOf(2, name), ...titles, ...(body.length > 0 ? [table] : []), ...beside];
}

async function readPart(entry: ZipEntry | undefined, handlers: XmlHandlers): Promise<void> {
  if (!entry) throw new ConvertdError("engine_failed", "LibreOffice wrote an incomplete workbook.");
  const reader = xmlReader(handlers);
  const decoder = new TextDecoder();
  for await (const chunk of entry.content()) reader.write(decoder.decode(chunk, { stream: true }));
}

/** The page headers and footers that someone typed. Those that only name the page, the sheet or the day are left out. */
async function readMargins(styles: ZipEntry | undefined, pageStyles: Set<string | undefined>): Promise<Block[]> {
  const margins = new Map<string, Block>();
  let isUsed = false;
  let text: string | undefined;
  let inField = false;
  const isField = (name: string): boolean => /^text:(page-|sheet-name|date|time|title|file-name)/.test(name);
  const isMargin = (name: string): boolean => /^style:(header|footer)(-left|-first)?$/.test(name);
  await readPart(styles, {
    open({ name, attributes }) {
      if (name === "style:master-page") isUsed = pageStyles.has(attributes["style:name"]);
      if (isMargin(name) && isUsed && attributes["style:display"] !== "false") text = "";
      if (text !== undefined && (name === "text:p" || name === "text:s")) text += " ";
      inField ||= isField(name);
    },
    text(more) {
      if (text !== undefined && !inField) text += more;
    },
    close({ name }) {
      if (isField(name)) inField = false;
      if (!isMargin(name) || text === undefined) return;
      const typed = text
        .replace(/\bPage\s+(of\s|\/)?\s*$/i, "")
        .replace(/\bPage\s*$/i, "")
        .replace(/\s+/g, " ")
        .trim();
      const label = name.includes("header") ? "Header" : "Footer";
      if (/[\p{L}\p{N}]/u.test(typed)) margins.set(label + typed, labelled(label, typed));
      text = undefined;
    },
  });
  return margins.size > 0 ? [{ kind: "rule" }, ...margins.values()] : [];
}

export async function readWorkbook(path: string, withPictures: boolean, warn: Warn): Promise<Block[]> {
  const entries = new Map<string, ZipEntry>();
  for await (const entry of zipFileEntries(path)) entries.set(entry.name, entry);
  const workbook = new WorkbookCollector();
  await readPart(entries.get("content.xml"), workbook);
  const blocks = workbook.sheets.flatMap(sheetBlocks);
  const { hiddenSheets, droppedHiddenCells } = workbook;
  if (blocks.length === 0) throw new ConvertdError("nothing_to_convert", "The workbook shows no data.");

  const loaded = new Map<string, Buffer>();
  for (const { picture, part } of withPictures ? workbook.pictures : []) {
    const entry = entries.get(part);
    if (entry && !loaded.has(part)) loaded.set(part, await readZipEntry(entry));
    picture.bytes = loaded.get(part);
  }
  if (hiddenSheets > 0) warn("sheets_dropped", `Hidden sheets are left out: ${hiddenSheets}.`);
  if (droppedHiddenCells) warn("hidden_cells_dropped", "Hidden rows or columns were left out.");
  warnOfLosses(workbook.losses, warn);
  return [...blocks, ...(await readMargins(entries.get("styles.xml"), workbook.pageStyles))];
}
