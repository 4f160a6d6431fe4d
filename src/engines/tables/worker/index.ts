import { join } from "node:path";
import type { SheetChoice } from "../../../catalog/sheet-choice";
import { holdsText } from "../../../readers/decode-text";
import { linkOpener } from "../../../readers/html/linked-files";
import { readMarkup } from "../../../readers/page";
import { serveFunctions, type WorkerJob } from "../../../system/own-workers";
import type { Row } from "./cells";
import { type JsonSettings, writeJson } from "./json";
import { type CsvSettings, type CsvTable, openCsv } from "./read-csv";
import { pageTable, withoutTextFormula } from "./read-page";
import { type SpooledSheet, spoolSheets } from "./spool";
import { surveyTable } from "./survey";
import { csvText, writeCsv } from "./write-csv";
import { ONLY_SHEET, writeFlatOds } from "./write-ods";
import { spoolXlsxSheets } from "./xlsx/read";
import { writeXlsx } from "./xlsx/write";

type Escaping = { escapeFormulas: boolean };

/** With `xlsx`, the input is an xlsx, and those are the sheets to export. Otherwise it is a flat ODS that names them. */
type WorkbookSettings = { includeHidden: boolean; xlsx?: SheetChoice };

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

async function csvToXlsx(job: WorkerJob, settings: TableSettings): Promise<void> {
  const table = await openTable(job, settings);
  await writeXlsx(job, table, await surveyTable(table));
}

async function csvToCsv(job: WorkerJob, settings: TableSettings & Escaping): Promise<void> {
  const table = await openTable(job, settings);
  await writeCsv(job, job.output, table.rows(), settings.escapeFormulas);
}

async function csvToJson(job: WorkerJob, settings: TableSettings & JsonSettings): Promise<void> {
  const table = await openTable(job, settings);
  async function* rows(): AsyncGenerator<Row> {
    let number = 0;
    for await (const row of table.rows()) {
      yield { number: ++number, cells: row.map((cell) => ({ type: "written", value: withoutTextFormula(cell) })) };
    }
  }
  await writeJson(job, job.output, [{ name: ONLY_SHEET, delimiter: table.delimiter, rows }], settings);
}

async function* paddedRows({ rows, width }: SpooledSheet): AsyncGenerator<string[]> {
  for await (const { cells } of rows()) {
    const row = cells.map(csvText);
    while (row.length < width) row.push("");
    yield row;
  }
}

/** Writes one file for each sheet, under its position in the output folder. Returns the sheets' names. */
async function writeEach(
  job: WorkerJob,
  sheets: readonly SpooledSheet[],
  write: (path: string, sheet: SpooledSheet) => Promise<void>,
): Promise<string[]> {
  for (const [position, sheet] of sheets.entries()) await write(join(job.outputFolder, String(position)), sheet);
  return sheets.map(({ name }) => name);
}

/** There are none if the input is an xlsx that LibreOffice must read. */
async function chosenSheets(job: WorkerJob, settings: WorkbookSettings, asShown: boolean): Promise<SpooledSheet[]> {
  const reading = { includeHidden: settings.includeHidden, asShown };
  if (!settings.xlsx) return spoolSheets(job, reading);
  return (await spoolXlsxSheets(job, reading, settings.xlsx)) ?? [];
}

async function workbookToCsv(job: WorkerJob, settings: WorkbookSettings & Escaping): Promise<string[]> {
  const sheets = await chosenSheets(job, settings, false);
  return writeEach(job, sheets, (path, sheet) => writeCsv(job, path, paddedRows(sheet), settings.escapeFormulas));
}

/** Without `apart`, one file holds all the sheets, and it has no name. */
async function workbookToJson(
  job: WorkerJob,
  settings: WorkbookSettings & JsonSettings & { apart: boolean },
): Promise<string[]> {
  const sheets = await chosenSheets(job, settings, true);
  if (sheets.length === 0) return [];
  if (settings.apart) return writeEach(job, sheets, (path, sheet) => writeJson(job, path, [sheet], settings));
  await writeJson(job, join(job.outputFolder, "0"), sheets, settings);
  return [""];
}

function hasText(job: WorkerJob, _args: null): Promise<boolean> {
  return holdsText(job.input, /[^\s,;|"\p{Cc}]/u);
}

const FUNCTIONS = { csvToFlatOds, csvToXlsx, csvToCsv, csvToJson, workbookToCsv, workbookToJson, hasText };

export type TablesFunctions = typeof FUNCTIONS;

export function runWorker(): Promise<void> {
  return serveFunctions(FUNCTIONS);
}
