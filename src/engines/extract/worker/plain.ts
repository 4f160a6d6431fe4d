import { createReadStream } from "node:fs";
import { parse } from "csv-parse";
import { ConvertdError } from "../../../core/errors";
import { MB } from "../../../core/units";
import { printableText } from "../../../readers/printable-text";
import type { WorkerJob } from "../../../system/own-workers";
import { type Block, type Cell, paragraphOf } from "./content";

// The whole content is held in memory, which these limits bound.
const MAX_CELLS = 2_000_000;
const MAX_TEXT_MB = 64;

export function requireFewCells(count: number): void {
  if (count <= MAX_CELLS) return;
  const most = MAX_CELLS.toLocaleString("en");
  throw new ConvertdError("limit_exceeded", `At most ${most} cells are written as Markdown or text. Convert to csv.`);
}

export async function readText(job: WorkerJob, encoding: string | undefined): Promise<string> {
  if (Bun.file(job.input).size > MAX_TEXT_MB * MB) {
    throw new ConvertdError("limit_exceeded", `At most ${MAX_TEXT_MB} MB of text are written as Markdown.`);
  }
  return (await Array.fromAsync(printableText(job, encoding))).join("");
}

/** Keeps each line break. Markdown drops a line's indent or takes it for code, unless it is made of fixed spaces. */
export function paragraphsOf(text: string): Block[] {
  const indented = text.replace(/^[ \t]+(?=\S)/gm, (indent) =>
    indent.replaceAll("\t", "    ").replaceAll(" ", "\u00a0"),
  );
  return indented.split(/\n[ \t]*\n|\f/).map(paragraphOf);
}

/** Takes the CSV that the tables engine has written. */
export async function readCsv(path: string): Promise<Block[]> {
  const rows: Cell[][] = [];
  let width = 0;
  const records: AsyncIterable<string[]> = createReadStream(path).pipe(parse({ bom: true, relax_column_count: true }));
  for await (const record of records) {
    if (record.every((text) => text.trim() === "")) continue;
    width = Math.max(width, record.length);
    requireFewCells(width * rows.length);
    rows.push(record.map((text) => [paragraphOf(text)]));
  }
  return [{ kind: "table", rows }];
}
