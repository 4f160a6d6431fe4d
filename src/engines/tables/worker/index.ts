import { createReadStream } from "node:fs";
import { open } from "node:fs/promises";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { ConvertdError } from "../../../core/errors";
import { holdsText } from "../../../readers/decode-text";
import { linkOpener } from "../../../readers/html/linked-files";
import { readMarkup } from "../../../readers/page";
import { serveFunctions, type WorkerJob } from "../../../system/own-workers";
import { type CsvSettings, type CsvTable, openCsv } from "./read-csv";
import { type RepeatedRow, readChosenSheet } from "./read-ods";
import { pageTable, withoutTextFormula } from "./read-page";
import { surveyTable } from "./survey";
import { writeCsv } from "./write-csv";
import { writeFlatOds } from "./write-ods";

type Escaping = { escapeFormulas: boolean };

export type TableSettings = CsvSettings & {
  isPage: boolean;
  isNamedXls: boolean;
  fileNames: string[];
  mostRows?: number;
};

async function openTable(job: WorkerJob, settings: TableSettings): Promise<CsvTable> {
  if (settings.isPage) {
    const html = await readMarkup(job.input, settings.encoding);
    return pageTable(html, job.warn, linkOpener(job.inputs, settings.fileNames));
  }
  const table = await openCsv(job.input, settings);
  if (!settings.isNamedXls) return table;
  return {
    ...table,
    async *rows() {
      for await (const row of table.rows()) yield row.map(withoutTextFormula);
    },
  };
}

function firstRows(table: CsvTable, count: number): CsvTable {
  return {
    ...table,
    async *rows() {
      let left = count;
      for await (const row of table.rows()) {
        yield row;
        if (--left === 0) return;
      }
    },
  };
}

async function csvToFlatOds(job: WorkerJob, settings: TableSettings): Promise<void> {
  const whole = await openTable(job, settings);
  const table = settings.mostRows ? firstRows(whole, settings.mostRows) : whole;
  await writeFlatOds(job, table, await surveyTable(table));
}

async function csvToCsv(job: WorkerJob, settings: TableSettings & Escaping): Promise<void> {
  const table = await openTable(job, settings);
  await writeCsv(job, table.rows(), settings.escapeFormulas);
}

async function* paddedRows(batchesPath: string, width: number): AsyncGenerator<string[]> {
  for await (const batch of createInterface({ input: createReadStream(batchesPath) })) {
    for (const { cells, repeats } of JSON.parse(batch) as RepeatedRow[]) {
      const row = cells.concat(Array(width - cells.length).fill(""));
      for (let done = 0; done < repeats; done++) yield row;
    }
  }
}

/** The table's width is known only after its last row, so the rows wait in a file, which is quicker to read than XML. */
async function flatOdsToCsv(
  job: WorkerJob,
  { escapeFormulas, includeHidden }: Escaping & { includeHidden: boolean },
): Promise<void> {
  const batchesPath = join(job.folder, "rows.jsonl");
  await using batches = await open(batchesPath, "a");
  let width = 0;
  const { sheet, droppedHidden } = await readChosenSheet(job.input, includeHidden, async (rows) => {
    for (const { cells } of rows) width = Math.max(width, cells.length);
    // Some readers of lines also break at these two separators, which JSON leaves unescaped.
    const line = JSON.stringify(rows).replaceAll("\u2028", "\\u2028").replaceAll("\u2029", "\\u2029");
    await batches.appendFile(`${line}\n`);
  });
  const advice = "Set include_hidden to export them.";
  if (width === 0 && droppedHidden) {
    throw new ConvertdError("nothing_to_convert", `Only the hidden cells of sheet ${sheet + 1} hold data. ${advice}`);
  }
  if (droppedHidden) job.warn("hidden_cells_dropped", `Hidden rows or columns were left out. ${advice}`);
  if (width === 0) throw new ConvertdError("nothing_to_convert", `Sheet ${sheet + 1} holds no data.`);
  await writeCsv(job, paddedRows(batchesPath, width), escapeFormulas);
}

function hasText(job: WorkerJob, _args: null): Promise<boolean> {
  return holdsText(job.input, /[^\s,;|"\p{Cc}]/u);
}

const FUNCTIONS = { csvToFlatOds, csvToCsv, flatOdsToCsv, hasText };

export type TablesFunctions = typeof FUNCTIONS;

export function runWorker(): Promise<void> {
  return serveFunctions(FUNCTIONS);
}
