import { type LocalFile, type ProducedFile, type RunContext, taskFor } from "../../catalog/engine";
import type { FormatId } from "../../catalog/formats";
import { ConvertdError } from "../../core/errors";
import { compareWithInput, readInputWords } from "./compare";
import { acceptChanges, checkContent } from "./content";
import { bodyCharacters, type ExportTask, type Office, type OpenDocument } from "./document";
import { loadableFormat, type OfficeFormat, officeNamesOf } from "./formats";
import { keepStoredResults, warnOfUnknownNames } from "./formulas";
import { type CheckedFile, checkFile, withDocument } from "./open";
import { layOutPages } from "./print-layout";
import { clearProperties } from "./properties";
import { saveDocument, takePictures } from "./save";
import { chooseSheet, listSheets, recalculateIfAsked, requireContent } from "./workbook";

/** These cannot mark a tracked change, and would show deleted text as if it still stood. */
const WITHOUT_CHANGE_MARKS: readonly FormatId[] = ["txt", "epub", "html"];

/** Nobody expects macros in pages, plain text or a table, and ODF saved as itself keeps its own. */
function losesMacros(format: OfficeFormat, target: FormatId): boolean {
  const container = officeNamesOf(target)?.container;
  if (container === "odf") return target !== format.id;
  return container === "ooxml" || target === "rtf";
}

async function fixUpWorkbook(task: ExportTask, open: OpenDocument, file: CheckedFile): Promise<void> {
  const { format } = file;
  if (format.container === "ooxml") await recalculateIfAsked(open);
  await warnOfUnknownNames(task, open, file);
  if (task.target === "fods") await chooseSheet(task, open);
  if (task.target !== "pdf" && task.target !== "html") return;
  const sheets = await listSheets(open);
  await requireContent(open, sheets);
  if (task.target === "pdf") await layOutPages(task, open, sheets, format.prepared);
}

async function removeMetadata({ preserveMetadata, target }: ExportTask, open: OpenDocument): Promise<void> {
  const holdsProperties = target !== "txt" && target !== "fods";
  if (holdsProperties && !preserveMetadata) await clearProperties(open, target === "epub");
}

/** HTML and flat ODS go on to another stage, which must still see the name that the user gave the file. */
function resultOf({ output, target, inputName }: ExportTask): ProducedFile {
  const isUnfinished = target === "html" || target === "fods";
  return { path: output, format: target, name: isUnfinished ? inputName : undefined };
}

/** Checks a file, loads it, fixes it up for its target, saves it, and checks the result. */
export async function exportDocument(
  office: Office,
  file: LocalFile | undefined,
  options: ExportTask["options"],
  context: RunContext,
): Promise<ProducedFile[]> {
  const task = taskFor(file, options.to, options, context);
  const { source, target } = task;
  const format = loadableFormat(source, task.inputMadeHere);
  if (!file || !format) throw new ConvertdError("unsupported_input", `LibreOffice does not read ${source}.`);
  if (source === "pdf") {
    task.warn("layout_approximate", "A PDF holds placed text, not paragraphs, so the layout is only approximate.");
  }

  const checked = await checkFile(office, file, format, task, { findMacros: losesMacros(format, target) });
  const inputWords = readInputWords(office, task);
  const loaded = await keepStoredResults(office, task, checked);
  const { pictures, characters } = await withDocument(office, loaded, task, async (open) => {
    if (open.kind === "sheet") await fixUpWorkbook(task, open, checked);
    if (open.kind === "text" && WITHOUT_CHANGE_MARKS.includes(target)) await acceptChanges(task, open);
    await checkContent(task, open);
    if (checked.hasMacros) task.warn("macros_dropped", `The file's macros are not carried over to ${target}.`);
    await removeMetadata(task, open);
    // Saving may need the worker that reads the words, and would start another if it were busy.
    await inputWords;
    task.signal.throwIfAborted();
    await saveDocument(office, task, open);
    return {
      pictures: target === "html" ? takePictures(task, open) : [],
      characters: target === "pdf" && open.kind === "text" ? await bodyCharacters(open) : "",
    };
  });
  if (target === "pdf")
    await office.inSandbox("warnOfMissingGlyphs", task, { input: task.output }, { alsoHolds: characters });
  await compareWithInput(office, task, await inputWords);
  if (source === "pdf") await office.inSandbox("checkImportedText", task, { input: [file.path, task.output] }, null);
  return [resultOf(task), ...pictures];
}
