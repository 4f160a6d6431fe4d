import { ConvertdError } from "../../../core/errors";
import type { WorkerJob } from "../../../system/own-workers";
import { type CsvSettings, openCsv } from "./read-csv";
import { sheetRows } from "./read-ods";
import { surveyTable } from "./survey";
import { writeCsv } from "./write-csv";
import { writeFlatOds } from "./write-ods";

async function csvToFlatOds(job: WorkerJob, settings: CsvSettings): Promise<{ cells: number }> {
  const table = await openCsv(job.input, settings);
  const survey = await surveyTable(table);
  await writeFlatOds(job, table, survey);
  return { cells: survey.cells };
}

async function csvToCsv(job: WorkerJob, settings: CsvSettings & { escapeFormulas: boolean }): Promise<void> {
  await writeCsv(job, (await openCsv(job.input, settings)).rows(), settings.escapeFormulas);
}

async function flatOdsToCsv(job: WorkerJob, settings: { sheet: number; escapeFormulas: boolean }): Promise<void> {
  let width = 0;
  for await (const row of sheetRows(job.input, settings.sheet)) width = Math.max(width, row.length);
  if (width === 0) throw new ConvertdError("nothing_to_convert", `Sheet ${settings.sheet + 1} holds no data.`);
  async function* padded(): AsyncGenerator<string[]> {
    for await (const row of sheetRows(job.input, settings.sheet)) yield row.concat(Array(width - row.length).fill(""));
  }
  await writeCsv(job, padded(), settings.escapeFormulas);
}

export const SHEET_STEPS = { csvToFlatOds, csvToCsv, flatOdsToCsv };
