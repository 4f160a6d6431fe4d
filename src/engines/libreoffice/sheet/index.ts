import { join } from "node:path";
import type { Task } from "../../../catalog/engine";
import type { FormatId } from "../../../catalog/formats";
import { isDelimited, parseDelimiter } from "../../../catalog/options/sheets";
import { ConvertdError } from "../../../core/errors";
import type { Kit } from "../kit";
import { type Loadable, type OpenDocument, withDocument } from "../office/open";
import { saveDocument, storeAs } from "../office/save";
import { officeSource } from "../office/sources";
import { saveHtml } from "../text";
import { layOutPages } from "./print-layout";
import type { CsvSettings } from "./read-csv";
import { listSheets, recalculateIfAsked, type Sheet } from "./workbook";

const FLAT_ODS = "OpenDocument Spreadsheet Flat XML";
const CELLS_PER_SECOND = 10_000;

function csvSettings({ source, options: { delimiter, encoding } }: Task): CsvSettings {
  return {
    delimiter: typeof delimiter === "string" ? parseDelimiter(delimiter) : undefined,
    encoding: typeof encoding === "string" ? encoding : undefined,
    usual: source === "tsv" ? "\t" : undefined,
  };
}

async function typedCsv(kit: Kit, task: Task): Promise<Loadable> {
  const path = join(task.workDir, "table.fods");
  const { cells } = await kit.runStep("csvToFlatOds", task, { input: task.input, output: path }, csvSettings(task));
  task.extendTimeout(Math.floor(cells / CELLS_PER_SECOND));
  return { path, extension: "fods", kind: "sheet", filter: FLAT_ODS };
}

const emptyWorkbook = (): ConvertdError => new ConvertdError("nothing_to_convert", "The workbook holds no data.");

/** Returns the index of the sheet to export. */
function pickSheet(task: Task, sheets: Sheet[]): number {
  const { sheet: picked } = task.options;
  if (typeof picked === "number") {
    if (picked <= sheets.length) return picked - 1;
    const count = sheets.length === 1 ? "1 sheet" : `${sheets.length} sheets`;
    throw new ConvertdError("invalid_range", `There is no sheet ${picked}: the workbook has ${count}.`);
  }
  const filled = sheets.filter(({ hasData }) => hasData);
  const first = filled.find(({ visible }) => visible) ?? filled[0];
  if (!first) throw emptyWorkbook();
  const index = sheets.indexOf(first);
  if (filled.length > 1) {
    const exported = `Only sheet ${index + 1} ("${first.name}") of the ${filled.length} with data was exported.`;
    task.warn("sheets_dropped", `${exported} Pick another with the sheet option.`);
  }
  return index;
}

async function hasContent({ uno }: OpenDocument, sheets: Sheet[]): Promise<boolean> {
  for (const { object, hasData } of sheets) {
    if (hasData || (await uno.call<boolean>(await uno.call(object, "getDrawPage"), "hasElements"))) return true;
  }
  return false;
}

async function withWorkbook<Result>(
  kit: Kit,
  task: Task,
  work: (open: OpenDocument) => Promise<Result>,
): Promise<Result> {
  const file = await (isDelimited(task.source) ? typedCsv : officeSource)(kit, task);
  return withDocument(kit, task, file, async (open) => {
    if (task.source === "xlsx") await recalculateIfAsked(open);
    return work(open);
  });
}

/** LibreOffice's own CSV either rounds numbers as they are shown or writes dates month first, so we write ours. */
async function exportCsv(kit: Kit, task: Task, output: string): Promise<void> {
  const escapeFormulas = task.options.escape_formulas !== false;
  if (isDelimited(task.source)) {
    return kit.runStep("csvToCsv", task, { input: task.input, output }, { ...csvSettings(task), escapeFormulas });
  }
  const input = join(task.workDir, "workbook.fods");
  const sheet = await withWorkbook(kit, task, async (open) => {
    const index = pickSheet(task, await listSheets(open));
    await storeAs(open, { FilterName: FLAT_ODS }, input);
    return index;
  });
  await kit.runStep("flatOdsToCsv", task, { input, output }, { sheet, escapeFormulas });
}

export function convertSheet(kit: Kit, task: Task, format: FormatId, destination: string): Promise<void> {
  if (format === "csv") return exportCsv(kit, task, destination);
  return withWorkbook(kit, task, async (open) => {
    if (format === "pdf" || format === "html") {
      const sheets = await listSheets(open);
      if (!(await hasContent(open, sheets))) throw emptyWorkbook();
      if (format === "html") return saveHtml(kit, task, open, destination);
      await layOutPages(task, open, sheets, isDelimited(task.source));
    }
    return saveDocument(kit, task, open, format, destination);
  });
}
