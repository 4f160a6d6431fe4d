import { ConvertdError } from "../../../core/errors";

// This splits as csv-parse does with the settings in dialect.ts, which a test checks. It is several times as quick.

/** `end` is where the next row starts, and `lines` counts those that the row takes up. */
type Split = { cells: string[]; end: number; lines: number };

const MAX_ROW_BYTES = 8 * 2 ** 20;

const unclosedQuote = (line: number): ConvertdError =>
  new ConvertdError("corrupt_input", `A quote in the row on line ${line} is never closed. Close it or remove it.`);

function closingQuote(text: string, opening: number): number {
  let at = text.indexOf('"', opening + 1);
  while (at >= 0 && text[at + 1] === '"') at = text.indexOf('"', at + 2);
  return at;
}

/** Takes text with LF line ends piece by piece, and gives the rows that are complete. */
export class CsvSplitter {
  private pending = "";
  /** An unfinished row is tried again only when it has doubled, so that a long one is not read over and over. */
  private retryLength = 0;
  private line = 1;
  private readonly delimiter: string;
  private readonly skipsSpace: boolean;

  /** `delimiters` is one separator, or that one with a space and then without. */
  constructor(delimiters: readonly string[]) {
    this.delimiter = delimiters.at(-1) ?? ",";
    this.skipsSpace = delimiters.length > 1;
  }

  *write(piece: string): Generator<string[]> {
    this.pending += piece;
    if (this.pending.length >= this.retryLength) yield* this.completeRows();
  }

  *end(): Generator<string[]> {
    if (this.pending !== "" && !this.pending.endsWith("\n")) this.pending += "\n";
    yield* this.completeRows();
    if (this.pending !== "") throw unclosedQuote(this.line);
  }

  private *completeRows(): Generator<string[]> {
    const text = this.pending;
    let start = 0;
    for (let row = this.rowAt(text, start); row; row = this.rowAt(text, start)) {
      this.requireShort(text, start, row.end);
      start = row.end;
      this.line += row.lines;
      yield row.cells;
    }
    this.requireShort(text, start, text.length);
    this.pending = text.slice(start);
    this.retryLength = this.pending.length * 2;
  }

  private requireShort(text: string, start: number, end: number): void {
    const mayBeLong = (end - start) * 3 > MAX_ROW_BYTES;
    if (!mayBeLong || Buffer.byteLength(text.slice(start, end)) <= MAX_ROW_BYTES) return;
    const message = `The row on line ${this.line} is over 8 MB. Is a quote there never closed?`;
    throw new ConvertdError("limit_exceeded", message);
  }

  /** Undefined if the text ends before the row does. */
  private rowAt(text: string, start: number): Split | undefined {
    const { delimiter } = this;
    const cells: string[] = [];
    let lines = 1;
    let lineEnd = text.indexOf("\n", start);
    if (lineEnd < 0) return undefined;
    let rest = text.slice(start, lineEnd);
    for (;;) {
      let inQuotes: string | undefined;
      if (rest.startsWith('"')) {
        const opening = lineEnd - rest.length;
        const closing = closingQuote(text, opening);
        if (closing > lineEnd) lineEnd = text.indexOf("\n", closing);
        if (closing < 0 || lineEnd < 0) return undefined;
        inQuotes = text.slice(opening + 1, closing).replaceAll('""', '"');
        rest = text.slice(closing + 1, lineEnd);
      }
      const next = rest.indexOf(delimiter);
      const bare = next < 0 ? rest : rest.slice(0, next);
      if (inQuotes?.includes("\n")) {
        // An unclosed quote runs on to the next quoted cell, whose opening quote then seems to close it.
        if (bare !== "") throw unclosedQuote(this.line);
        lines += inQuotes.split("\n").length - 1;
      }
      // Quotes around only the start of a cell are part of its text.
      if (inQuotes === undefined) cells.push(bare);
      else cells.push(bare === "" ? inQuotes : `"${inQuotes}"${bare}`);
      if (next < 0) return { cells, end: lineEnd + 1, lines };
      const after = next + delimiter.length;
      rest = rest.slice(this.skipsSpace && rest[after] === " " ? after + 1 : after);
    }
  }
}
