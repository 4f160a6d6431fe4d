import { type Engine, oneToOne, preparing, type Task } from "../../catalog/engine";
import type { OptionsFor } from "../../catalog/operations/operation";
import { CSV_TO_WORKBOOK, REWRITE_CSV, type TABLES_OPERATIONS, WORKBOOK_TO_CSV } from "../../catalog/operations/tables";
import { parseDelimiter } from "../../catalog/options/sheets";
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
}: Task<OptionsFor<typeof CSV_TO_WORKBOOK>>): TableSettings {
  return {
    delimiter: options.delimiter === undefined ? undefined : parseDelimiter(options.delimiter),
    encoding: options.encoding,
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

/** Reads and writes CSV, and carries tables to and from LibreOffice as flat ODS. */
export function createTablesEngine(context: EngineContext, settings: WarmSettings): Engine<typeof TABLES_OPERATIONS> {
  const workers = ownWorkers("tables", context, settings);
  const inSandbox = callerOf<TablesFunctions>(workers);
  return {
    operations: {
      "tables.to_workbook": preparing(CSV_TO_WORKBOOK, (task) =>
        inSandbox("csvToFlatOds", task, tableFiles(task), csvSettings(task)),
      ),
      "tables.rewrite_csv": oneToOne(REWRITE_CSV, (task) => {
        return inSandbox("csvToCsv", task, tableFiles(task), {
          ...csvSettings(task),
          escapeFormulas: task.options.escape_formulas,
        });
      }),
      "tables.from_workbook": oneToOne(WORKBOOK_TO_CSV, (task) => {
        const files = { input: task.input, output: task.output };
        return inSandbox("flatOdsToCsv", task, files, {
          escapeFormulas: task.options.escape_formulas,
          includeHidden: task.options.include_hidden,
        });
      }),
    },
    readFacts: async (file, run) => ({
      has_text: await inSandbox("hasText", run, { input: file.path }, null),
      encrypted: false,
    }),
    installed: async () => [],
    close: () => workers.close(),
  };
}
