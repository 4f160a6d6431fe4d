import { ConvertdError } from "../../../core/errors";
import { decodeText } from "../../../readers/decode-text";
import { type Dialect, detectDialect } from "./dialect";
import { CsvSplitter } from "./split-csv";

/** `delimiter` and `encoding` are the user's choice. `usual` is the separator that the format's name promises. */
export type CsvSettings = { delimiter?: string; encoding?: string; usual?: string; allowBlank?: boolean };

/** Each call of `rows` reads the file again, so that none of it is held in memory. */
export type CsvTable = { delimiter: string; rows(): AsyncGenerator<string[]> };

const SAMPLE_LENGTH = 65_536;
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

async function* rowBatches(text: AsyncIterable<string>, { delimiters }: Dialect): AsyncGenerator<Iterable<string[]>> {
  const splitter = new CsvSplitter(delimiters);
  for await (const piece of text) yield splitter.write(piece);
  yield splitter.end();
}

/** Without the line that declares the separator, and the blank rows at the end. */
async function* dataRows(text: AsyncIterable<string>, dialect: Dialect, allowBlank = false): AsyncGenerator<string[]> {
  let isDeclaration = dialect.declared;
  let blanks = 0;
  let found = false;
  for await (const batch of rowBatches(text, dialect)) {
    for (const row of batch) {
      if (isDeclaration) isDeclaration = false;
      else if (row.every((cell) => !cell.trim())) blanks++;
      else {
        for (; blanks > 0; blanks--) yield [""];
        found = true;
        yield row;
      }
    }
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
    rows: () => dataRows(plainText(path, encoding), dialect, allowBlank),
  };
}
