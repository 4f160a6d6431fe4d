import { appendFileSync, createReadStream } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { ConvertdError } from "../../../core/errors";
import type { WorkerJob } from "../../../system/own-workers";
import type { Row } from "./cells";
import { type ReadSettings, type RepeatedRow, readChosenSheets, type SheetSummary } from "./read-ods";

/** Each call of `rows` reads the sheet again, so that none of it is held in memory. */
export type SpooledSheet = SheetSummary & { rows(): AsyncGenerator<Row> };

async function* spooledRows(path: string): AsyncGenerator<Row> {
  const input = createReadStream(path);
  try {
    for await (const batch of createInterface({ input })) {
      for (const { number, cells, repeats } of JSON.parse(batch) as RepeatedRow[]) {
        for (let done = 0; done < repeats; done++) yield { number: number + done, cells };
      }
    }
  } finally {
    input.destroy();
  }
}

function requireData(job: WorkerJob, sheets: readonly SheetSummary[]): void {
  const advice = "Set include_hidden to export them.";
  const droppedHidden = sheets.some((sheet) => sheet.droppedHidden);
  if (sheets.some(({ width }) => width > 0)) {
    if (droppedHidden) job.warn("hidden_cells_dropped", `Hidden rows, columns or cells were left out. ${advice}`);
    return;
  }
  const number = (sheets[0]?.index ?? 0) + 1;
  const where = sheets.length > 1 ? "the workbook" : `sheet ${number}`;
  const why = droppedHidden
    ? `Only the hidden cells of ${where} hold data. ${advice}`
    : `Sheet ${number} holds no data.`;
  throw new ConvertdError("nothing_to_convert", why);
}

const spoolPath = (job: WorkerJob, sheetIndex: number): string => join(job.folder, `rows-${sheetIndex}.jsonl`);

/** What a column holds is known only after the last row, so the rows wait in a file, which is quicker to read than XML. */
export function spoolRows(job: WorkerJob, sheetIndex: number, rows: readonly RepeatedRow[]): void {
  // Some readers of lines also break at these two separators, which JSON leaves unescaped.
  const line = JSON.stringify(rows).replaceAll("\u2028", "\\u2028").replaceAll("\u2029", "\\u2029");
  appendFileSync(spoolPath(job, sheetIndex), `${line}\n`);
}

/** Those of the chosen sheets that hold data, once their rows are spooled. */
export function spooledSheets(job: WorkerJob, chosen: readonly SheetSummary[]): SpooledSheet[] {
  requireData(job, chosen);
  return chosen
    .filter(({ width }) => width > 0)
    .map((sheet) => ({ ...sheet, rows: () => spooledRows(spoolPath(job, sheet.index)) }));
}

/** The chosen sheets that hold data, of the flat ODS that is the job's input. */
export async function spoolSheets(job: WorkerJob, settings: ReadSettings): Promise<SpooledSheet[]> {
  const chosen = await readChosenSheets(job.input, settings, async (index, rows) => spoolRows(job, index, rows));
  return spooledSheets(job, chosen);
}
