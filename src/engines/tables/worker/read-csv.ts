import { pipeline, Readable } from "node:stream";
import { CsvError, parse } from "csv-parse";
import { ConvertdError } from "../../../core/errors";
import { decodeText } from "../../../readers/decode-text";
import { type Dialect, detectDialect, LENIENT } from "./dialect";

/** `delimiter` and `encoding` are the user's choice. `usual` is the separator that the format's name promises. */
export type CsvSettings = { delimiter?: string; encoding?: string; usual?: string; allowBlank?: boolean };

/** Each call of `rows` reads the file again, so that none of it is held in memory. */
export type CsvTable = { delimiter: string; rows(): AsyncGenerator<string[]> };

const SAMPLE_LENGTH = 65_536;
const MAX_ROW_BYTES = 8 * 2 ** 20;
const CTRL_Z = "\x1a";

/** With LF line ends, and without the end-of-file mark of DOS programs. */
async function* plainText(path: string, encoding?: string): AsyncGenerator<string> {
  let held = "";
  for await (const chunk of (await decodeText(path, encoding)).chunks) {
    const text = held + chunk;
    const mark = text.indexOf(CTRL_Z, Math.max(0, text.length - 256));
    let end = mark < 0 ? text.length : mark;
    if (text[end - 1] === "\r") end--;
    held = text.slice(end);
    yield text.slice(0, end).replace(/\r\r\n|\r\n?/g, "\n");
  }
  const rest = held.replace(/\r\n?/g, "\n");
  const mark = rest.indexOf(CTRL_Z);
  yield mark >= 0 && !rest.slice(mark).replaceAll(CTRL_Z, "").trim() ? rest.slice(0, mark) : rest;
}

async function sampleOf(text: AsyncIterable<string>): Promise<string> {
  let sample = "";
  for await (const chunk of text) {
    sample += chunk;
    if (sample.length > SAMPLE_LENGTH)
      return sample.slice(0, sample.lastIndexOf("\n", SAMPLE_LENGTH) + 1 || SAMPLE_LENGTH);
  }
  return sample;
}

const unclosedQuote = (line: number): ConvertdError =>
  new ConvertdError("corrupt_input", `A quote in the row on line ${line} is never closed. Close it or remove it.`);

/** An unclosed quote runs on to the next quoted cell, where the lenient parser takes all of it for one cell. */
const swallowedRows = (cell: string, raw: string): boolean =>
  cell.startsWith('"') && cell.includes("\n") && !raw.includes(`"${cell.replaceAll('"', '""')}"`);

async function* records(text: AsyncIterable<string>, { delimiters, declared }: Dialect): AsyncGenerator<string[]> {
  let line = 1;
  const onRecord = (entry: unknown): string[] | null => {
    const { record, raw } = entry as { record: string[]; raw: string };
    if (record.some((cell) => swallowedRows(cell, raw))) throw unclosedQuote(line);
    const isDeclaration = declared && line === 1;
    line += 1 + record.reduce((breaks, cell) => breaks + (cell.includes("\n") ? cell.split("\n").length - 1 : 0), 0);
    return isDeclaration ? null : record;
  };
  const limits = { max_record_size: MAX_ROW_BYTES };
  const parser = parse({ ...LENIENT, ...limits, delimiter: delimiters, raw: true, on_record: onRecord });
  try {
    // A failure on either side destroys the parser, and so is thrown here.
    yield* pipeline(Readable.from(text), parser, () => {});
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    if (error.code === "CSV_QUOTE_NOT_CLOSED") throw unclosedQuote(line);
    if (error.code !== "CSV_MAX_RECORD_SIZE")
      throw new ConvertdError("corrupt_input", `Line ${line} is not valid CSV.`);
    throw new ConvertdError("limit_exceeded", `The row on line ${line} is over 8 MB. Is a quote there never closed?`);
  }
}

async function* withoutTrailingBlanks(rows: AsyncIterable<string[]>, allowBlank = false): AsyncGenerator<string[]> {
  let blanks = 0;
  let found = false;
  for await (const row of rows) {
    if (row.every((cell) => !cell.trim())) {
      blanks++;
      continue;
    }
    for (; blanks > 0; blanks--) yield [""];
    found = true;
    yield row;
  }
  if (found) return;
  if (!allowBlank) throw new ConvertdError("nothing_to_convert", "The file holds no data.");
  yield [""];
}

export async function openCsv(
  path: string,
  { delimiter, encoding, usual, allowBlank }: CsvSettings,
): Promise<CsvTable> {
  const dialect = detectDialect(await sampleOf(plainText(path, encoding)), delimiter, usual);
  return {
    delimiter: dialect.delimiters.at(-1) ?? ",",
    rows: () => withoutTrailingBlanks(records(plainText(path, encoding), dialect), allowBlank),
  };
}
