import { renameSync } from "node:fs";
import { join } from "node:path";
import {
  type Engine,
  oneToOne,
  type ProducedFile,
  preparing,
  type Run,
  type Task,
  taskFor,
} from "../../catalog/engine";
import type { OptionsFor } from "../../catalog/operations/operation";
import {
  CSV_TO_JSON,
  CSV_TO_WORKBOOK,
  CSV_TO_XLSX,
  REWRITE_CSV,
  type TABLES_OPERATIONS,
  type WORKBOOK_TO_CSV,
  type WORKBOOK_TO_JSON,
} from "../../catalog/operations/tables";
import { isAllSheets, parseDelimiter } from "../../catalog/options/sheets";
import type { EngineContext, WarmSettings } from "../../system/engine-context";
import { type CallFiles, callerOf, ownWorkers } from "../../system/own-workers";
import type { TableSettings, TablesFunctions } from "./worker";

/** More than the first page of a sheet holds, however far it is scaled down. */
const ROWS_OF_PREVIEW = 300;

function csvSettings({
  source,
  options,
  inputName,
  assets,
  isPreview,
}: Task<Partial<OptionsFor<typeof CSV_TO_WORKBOOK>>>): TableSettings {
  return {
    delimiter: options.delimiter === undefined ? undefined : parseDelimiter(options.delimiter),
    encoding: options.encoding,
    allowBlank: options.allow_blank,
    isNamedXls: /\.xls$/i.test(inputName),
    fileNames: [inputName, ...assets.map(({ name }) => name)],
    mostRows: isPreview ? ROWS_OF_PREVIEW : undefined,
    isPage: source === "html",
    usual: source === "tsv" ? "\t" : undefined,
  };
}

/** A page's style sheets may be among the assets. */
function tableFiles({ source, input, output, assets }: Task<unknown>): CallFiles {
  return { input: source === "html" ? [input, ...assets.map(({ path }) => path)] : input, output };
}

const MAX_SUFFIX_LENGTH = 60;

/** The end of the name of a sheet's file, which every system must be able to save. */
function suffixFor(sheetName: string): string {
  const safe = sheetName.toWellFormed().replace(/[\p{Cc}/\\:*?"<>|]/gu, "_");
  return `-${[...safe].slice(0, MAX_SUFFIX_LENGTH).join("")}`;
}

/** `write` leaves numbered files in the output folder, and returns the name of the sheet in each. */
async function sheetFiles(
  task: Task<{ sheet?: number | string }>,
  write: (files: CallFiles) => Promise<string[]>,
): Promise<ProducedFile[]> {
  const outputFolder = join(task.workDir, "sheets");
  const names = await write({ input: task.input, outputFolder });
  return names.map((name, position) => {
    const path = join(task.workDir, `sheet-${position}.${task.target}`);
    renameSync(join(outputFolder, String(position)), path);
    return { path, format: task.target, suffix: isAllSheets(task.options.sheet) ? suffixFor(name) : undefined };
  });
}

/** Reads and writes CSV and plain xlsx, writes JSON, and carries other tables to and from LibreOffice as flat ODS. */
export function createTablesEngine(context: EngineContext, settings: WarmSettings): Engine<typeof TABLES_OPERATIONS> {
  const workers = ownWorkers("tables", context, settings);
  const inSandbox = callerOf<TablesFunctions>(workers);

  const toCsv: Run<OptionsFor<typeof WORKBOOK_TO_CSV>> = ([file], options, run) => {
    const task = taskFor(file, "csv", options, run);
    const { escape_formulas: escapeFormulas, include_hidden: includeHidden, sheet } = options;
    const xlsx = task.source === "xlsx" ? { sheet } : undefined;
    return sheetFiles(task, (files) =>
      inSandbox("workbookToCsv", task, files, { escapeFormulas, includeHidden, xlsx }),
    );
  };

  const toJson: Run<OptionsFor<typeof WORKBOOK_TO_JSON>> = ([file], options, run) => {
    const task = taskFor(file, "json", options, run);
    const { header_row: headerRow, date_order: dateOrder, include_hidden: includeHidden, sheet } = options;
    const xlsx = task.source === "xlsx" ? { sheet, every_sheet: true } : undefined;
    const settings = { headerRow, dateOrder, includeHidden, xlsx, apart: isAllSheets(sheet) };
    return sheetFiles(task, (files) => inSandbox("workbookToJson", task, files, settings));
  };

  return {
    operations: {
      "tables.to_xlsx": oneToOne(CSV_TO_XLSX, (task) =>
        inSandbox("csvToXlsx", task, tableFiles(task), csvSettings(task)),
      ),
      "tables.to_workbook": preparing(CSV_TO_WORKBOOK, (task) =>
        inSandbox("csvToFlatOds", task, tableFiles(task), csvSettings(task)),
      ),
      "tables.rewrite_csv": oneToOne(REWRITE_CSV, (task) => {
        return inSandbox("csvToCsv", task, tableFiles(task), {
          ...csvSettings(task),
          escapeFormulas: task.options.escape_formulas,
        });
      }),
      "tables.csv_to_json": oneToOne(CSV_TO_JSON, (task) => {
        const { header_row: headerRow, date_order: dateOrder } = task.options;
        return inSandbox("csvToJson", task, tableFiles(task), { ...csvSettings(task), headerRow, dateOrder });
      }),
      "tables.from_workbook": toCsv,
      "tables.xlsx_to_csv": toCsv,
      "tables.workbook_to_json": toJson,
      "tables.xlsx_to_json": toJson,
    },
    readFacts: async (file, run) => ({
      has_text: await inSandbox("hasText", run, { input: file.path }, null),
      encrypted: false,
    }),
    installed: async () => [],
    close: () => workers.close(),
  };
}
