import { join } from "node:path";
import type { WarmPool } from "../../system/warm-pool";
import type { ExportTask, Office, OpenDocument } from "./document";
import type { CheckedFile } from "./open";
import { enumerated, typed, unoOver } from "./uno";
import { createService, listSheets } from "./workbook";
import type { Tally } from "./worker/stored-results";

/** com.sun.star.sheet.FormulaLanguage: OpenDocument's, LibreOffice's English, and OOXML's names. */
const LANGUAGES = [0, 2, 5];
/** com.sun.star.sheet.FormulaMapGroup: unary operators such as NOT, binary ones such as AND, and functions. */
const CALLABLE = 4 | 8 | 16;
/** com.sun.star.sheet.FormulaResult */
const ERROR_RESULT = 4;
/** LibreOffice's codes for an unknown name, a missing add-in and a missing macro. All show as #NAME?. */
const NAME_ERRORS = [525, 530, 531];
const MOST_ERRORS_READ = 200;

const functionsByPool = new WeakMap<WarmPool, string[]>();

/** Each version knows more functions than the last, so the one that is installed is asked. */
async function knownFunctions({ pool }: Office, signal: AbortSignal): Promise<string[]> {
  const remembered = functionsByPool.get(pool);
  if (remembered) return remembered;
  const functions = await pool.use(signal, async (worker, afterwards) => {
    const uno = unoOver(worker);
    afterwards(() => uno.forget());
    const mapper = await createService(uno, "sheet.FormulaOpCodeMapper");
    // Newer versions leave the functions of their own add-ins, such as EDATE, out of the mappings.
    const described = await uno.call<string[]>(
      await createService(uno, "sheet.FunctionDescriptions"),
      "getElementNames",
    );
    const names = new Set(described);
    for (const language of LANGUAGES) {
      const query = [typed("long", language), typed("long", CALLABLE)];
      const entries = await uno.call<{ Name: string }[]>(mapper, "getAvailableMappings", ...query);
      for (const { Name } of entries) names.add(Name);
    }
    return [...names];
  });
  functionsByPool.set(pool, functions);
  return functions;
}

function describe({ count, causes }: Tally): string {
  return `LibreOffice cannot calculate ${count === 1 ? "1 formula" : `${count} formulas`} (${causes.join(", ")}).`;
}

const isSearchable = ({ format, looksLocked }: CheckedFile): boolean =>
  (format.container === "ooxml" || format.container === "odf") &&
  format.id !== "xlsb" &&
  format.id !== "sxc" &&
  !looksLocked;

/** The file to load: a workbook in which each formula that LibreOffice cannot calculate is its stored result. */
export async function keepStoredResults(office: Office, task: ExportTask, file: CheckedFile): Promise<CheckedFile> {
  if (file.format.kind !== "sheet" || file.format.prepared || !isSearchable(file)) return file;
  const holdsFormulas = task.target === "xlsx" || task.target === "ods";
  const outputFolder = join(task.workDir, "stored-results");
  const abilities = {
    functions: await knownFunctions(office, task.signal),
    keepLinks: holdsFormulas,
    // Only the way to JSON asks for every sheet.
    keepLogicals: task.options.every_sheet === true,
  };
  const found = await office.inSandbox("prepareWorkbook", task, { input: file.path, outputFolder }, abilities);
  if (!found) return file;
  if (found.withoutResult.count > 0) {
    const effect = "The file stores no result either, so those cells and all that depend on them are wrong.";
    task.warn("formulas_uncalculated", `${describe(found.withoutResult)} ${effect} Save it in Excel first.`);
  }
  if (holdsFormulas && found.replaced.count > 0) {
    task.warn("formulas_replaced", `${describe(found.replaced)} Those cells now hold their stored results.`);
  }
  return found.changed ? { ...file, path: join(outputFolder, "workbook") } : file;
}

/** A binary, flat, old or locked workbook cannot be searched beforehand, so its cells are looked at once it is open. */
export async function warnOfUnknownNames(task: ExportTask, open: OpenDocument, file: CheckedFile): Promise<void> {
  if (file.format.prepared || isSearchable(file)) return;
  const { uno } = open;
  for (const { object, name } of await listSheets(open)) {
    const errors = await uno.call(await uno.call(object, "queryFormulaCells", ERROR_RESULT), "getCells");
    let read = 0;
    for await (const cell of enumerated(uno, errors)) {
      if (NAME_ERRORS.includes(await uno.call<number>(cell, "getError"))) {
        const cause = `LibreOffice cannot calculate some formulas in sheet "${name}".`;
        task.warn("formulas_uncalculated", `${cause} Save the workbook as xlsx with no password, and send that.`);
        return;
      }
      if (++read === MOST_ERRORS_READ) break;
    }
  }
}
