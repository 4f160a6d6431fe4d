import { appendFileSync, createReadStream, createWriteStream } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import type { WorkerJob } from "../../../../system/own-workers";
import { readNumber, roundedAsInSheet, type WrittenNumber } from "../numbers";
import type { CsvTable } from "../read-csv";
import type { Survey } from "../survey";
import { BATCH_LENGTH } from "../write-file";
import { needsWrapping, storableText, warnOfControls } from "../write-ods";
import * as parts from "./parts";
import { wrappedHeight } from "./row-height";

/** Higher levels take several times as long, for a file that is a few percent smaller. */
const DEFLATE_LEVEL = 3;
const MOST_REMEMBERED = { strings: 50_000, characters: 2_000_000 };

/**
 * A spreadsheet reads `_x0041_` as the letter A, unless its first character is spelled in the same way.
 * LibreOffice also reads shorter forms, such as the `_x2_` in a file's name.
 */
function escaped(text: string): string {
  return /[<>&_]/.test(text) ? Bun.escapeHTML(text).replace(/_(?=x[\dA-F]{1,4}_)/gi, "_x005F_") : text;
}

/** The format shows the zeros at the end of a fraction, and the value has none. */
function storedValue({ value, decimals }: WrittenNumber): string {
  return roundedAsInSheet(decimals > 0 && value.endsWith("0") ? value.replace(/\.?0+$/, "") : value);
}

/** The list of a workbook's texts, kept in a file. Once enough are remembered, new ones are listed each time. */
class StringList {
  private readonly remembered = new Map<string, number>();
  private characters = 0;
  private count = 0;
  private unwritten = parts.STRINGS_START;

  constructor(private readonly path: string) {}

  indexOf(text: string): number {
    const known = this.remembered.get(text);
    if (known !== undefined) return known;
    if (this.count < MOST_REMEMBERED.strings && this.characters < MOST_REMEMBERED.characters) {
      // A copy, because a slice would keep the whole piece of the input in memory.
      this.remembered.set(Buffer.from(text).toString(), this.count);
      this.characters += text.length;
    }
    this.unwritten += `<si><t xml:space="preserve">${escaped(text)}</t></si>`;
    if (this.unwritten.length > BATCH_LENGTH) {
      appendFileSync(this.path, this.unwritten);
      this.unwritten = "";
    }
    return this.count++;
  }

  finish(): Readable {
    appendFileSync(this.path, this.unwritten + parts.STRINGS_END);
    return createReadStream(this.path);
  }
}

/** Writes an xlsx whose cells have the types, formats and widths that `writeFlatOds` gives them. */
export async function writeXlsx(job: WorkerJob, table: CsvTable, survey: Survey): Promise<void> {
  const strings = new StringList(join(job.folder, "strings.xml"));
  const letters = survey.columns.map((_, at) => parts.columnLetters(at));
  const examples: WrittenNumber[] = [];
  let stripped = false;
  /** Of the row that is being written, or 0 if none of its cells wraps. */
  let height = 0;

  function styleOf(number: WrittenNumber): number {
    const { decimals, grouped, locale } = number;
    const at = examples.findIndex(
      (each) => each.decimals === decimals && each.grouped === grouped && each.locale === locale,
    );
    return parts.FIRST_NUMBER_STYLE + (at < 0 ? examples.push(number) - 1 : at);
  }

  function cellXml(cell: string, column: number, row: string): string {
    const start = `<c r="${letters[column]}${row}"`;
    const number = readNumber(cell, survey.columns[column]?.mark, table.delimiter);
    if (number) return `${start} s="${styleOf(number)}" t="n"><v>${storedValue(number)}</v></c>`;
    const text = storableText(cell);
    stripped ||= text.length < cell.length;
    if (text === "") return "";
    const wraps = needsWrapping(text);
    if (wraps) height = Math.max(height, wrappedHeight(text, survey.columns[column]?.width ?? 0));
    return `${start} s="${wraps ? parts.WRAPPING_STYLE : parts.TEXT_STYLE}" t="s"><v>${strings.indexOf(text)}</v></c>`;
  }

  function rowXml(cells: readonly string[], row: string): string {
    height = 0;
    let xml = "";
    for (let at = 0; at < cells.length; at++) xml += cellXml(cells[at] ?? "", at, row);
    return `<row r="${row}"${height > 0 ? ` ht="${height}"` : ""}>${xml}</row>`;
  }

  const { ZipArchive } = await import("archiver");
  const zip = new ZipArchive({ zlib: { level: DEFLATE_LEVEL, chunkSize: BATCH_LENGTH } });
  const add = (name: string, content: Readable | string): unknown =>
    zip.append(typeof content === "string" ? content : content.on("error", (error) => zip.destroy(error)), { name });

  async function* sheet(): AsyncGenerator<string> {
    let xml = parts.sheetStart(survey);
    let done = 0;
    for await (const cells of table.rows()) {
      xml += rowXml(cells, String(++done));
      if (done % 10_000 === 0) job.progress(done / survey.rows);
      if (xml.length < BATCH_LENGTH) continue;
      yield xml;
      xml = "";
    }
    yield xml + parts.SHEET_END;
    // These two are known only after the last row.
    add("xl/sharedStrings.xml", strings.finish());
    add("xl/styles.xml", parts.stylesPart(examples));
    zip.finalize().catch((error) => zip.destroy(error));
  }

  for (const [name, xml] of Object.entries(parts.FIXED_PARTS)) add(name, xml);
  add("xl/worksheets/sheet1.xml", Readable.from(sheet(), { objectMode: false }));
  await pipeline(zip, createWriteStream(job.output));
  if (stripped) warnOfControls(job);
}
