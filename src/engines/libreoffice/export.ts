import { type LocalFile, type ProducedFile, type RunContext, taskFor } from "../../catalog/engine";
import type { FormatId } from "../../catalog/formats";
import { ConvertdError } from "../../core/errors";
import { compareWithInput, readInputWords, warnOfLostObjects } from "./compare";
import { completeText } from "./complete";
import { acceptChanges, checkContent, warnOfLostEquations, warnOfLostFormFields } from "./content";
import { bodyCharacters, type ExportTask, type Office, type OpenDocument } from "./document";
import { adaptDirection, adaptToReflow, dropHiddenParts, warnOfReplacedFonts } from "./flat";
import { loadableFormat, type OfficeFormat, officeNamesOf } from "./formats";
import { keepStoredResults, warnOfUnknownNames } from "./formulas";
import { hideSheets, removeHiddenShapes, removePlaceholders, showSheets } from "./hidden";
import { updateIndexes } from "./indexes";
import { choosePage } from "./one-page";
import { type CheckedFile, checkFile, withDocument } from "./open";
import { setPaper } from "./paper";
import { shortenText } from "./preview";
import { layOutPages } from "./print-layout";
import { clearProperties, hideCommentAuthors, requireTitle } from "./properties";
import { saveDocument, takePictures } from "./save";
import { chooseSheet, listSheets, recalculateIfAsked, requireContent } from "./workbook";

/** These have no pages, and can mark neither a tracked change nor hidden text. */
const REFLOWING: readonly FormatId[] = ["txt", "epub", "html"];

/** Only these have placeholder fields, and hidden sections and fields, which Word has no match for. */
const WRITERS_OWN: readonly FormatId[] = ["odt", "fodt", "sxw"];

/** Nobody expects macros in pages, plain text or a table, and ODF saved as itself keeps its own. */
function losesMacros(format: OfficeFormat, target: FormatId): boolean {
  const container = officeNamesOf(target)?.container;
  if (container === "odf") return target !== format.id;
  return container === "ooxml" || target === "rtf";
}

async function fixUpWorkbook(task: ExportTask, open: OpenDocument, file: CheckedFile): Promise<void> {
  const { format } = file;
  if (file.hiddenSheets?.length) await hideSheets(open, file.hiddenSheets);
  if (format.container === "ooxml") await recalculateIfAsked(open);
  await warnOfUnknownNames(task, open, file);
  if (task.target === "fods") await chooseSheet(task, open);
  if (task.target !== "pdf" && task.target !== "html") return;
  if (task.options.hidden_sheets) await showSheets(open);
  const sheets = await listSheets(open);
  if (!task.options.allow_blank) await requireContent(open, sheets);
  if (task.target === "pdf") await layOutPages(task, open, sheets, format.prepared);
}

async function fixUpText(office: Office, task: ExportTask, open: OpenDocument, file: CheckedFile): Promise<void> {
  if (!file.format.prepared) await completeText(task, open, file);
  if (task.options.placeholders === false && WRITERS_OWN.includes(task.source)) await removePlaceholders(open);
  if (task.source === "txt") {
    if (task.target !== "txt") await adaptDirection(office, task, open);
  } else if (REFLOWING.includes(task.target)) {
    await acceptChanges(task, open);
    if (!file.format.prepared || task.target === "txt") await adaptToReflow(office, task, open);
  } else if (WRITERS_OWN.includes(task.source) && (task.target === "docx" || task.target === "rtf")) {
    await dropHiddenParts(office, task, open);
  }
}

async function checkFonts(office: Office, task: ExportTask, open: OpenDocument, format: OfficeFormat): Promise<void> {
  const alsoHolds = open.kind === "text" && !task.options.onePage ? await bodyCharacters(open) : "";
  const drawn = await office.inSandbox("checkGlyphs", task, { input: task.output }, { alsoHolds });
  if (task.isPreview) return;
  // A web page lists fonts in the hope that one is there, and plain text names none.
  if (open.kind !== "sheet" && !format.prepared) await warnOfReplacedFonts(office, task, open, drawn);
}

async function removeMetadata({ preserveMetadata, target, options }: ExportTask, open: OpenDocument): Promise<void> {
  const holdsProperties = target !== "txt" && target !== "fods";
  if (!holdsProperties || preserveMetadata) return;
  await clearProperties(open, target === "epub" || options.pdfua);
  if (options.comments || options.margin_comments) await hideCommentAuthors(open);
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

  const checked = await checkFile(office, file, format, task, {
    findMacros: losesMacros(format, target),
    target,
    encoding: options.encoding,
  });
  const inputWords = task.isPreview ? undefined : readInputWords(office, task);
  const loaded = await keepStoredResults(office, task, checked);
  let replacedText = "";
  let isWhole = true;
  async function work(open: OpenDocument): Promise<ProducedFile[]> {
    await setPaper(task, open);
    if (open.kind === "sheet") await fixUpWorkbook(task, open, checked);
    if (open.kind === "text") await fixUpText(office, task, open, checked);
    if (open.kind === "text" && options.update_indexes) replacedText = await updateIndexes(task, open);
    if (open.kind === "slides" && options.shown_only) await removeHiddenShapes(open);
    warnOfLostEquations(office, task, checked);
    await checkContent(task, open);
    if (checked.hasMacros) task.warn("macros_dropped", `The file's macros are not carried over to ${target}.`);
    await removeMetadata(task, open);
    if (options.pdfua) await requireTitle(open, task.inputName);
    // Saving may need the worker that reads the words, and would start another if it were busy.
    await inputWords;
    task.signal.throwIfAborted();
    const page = options.onePage && (await choosePage(task, open));
    isWhole = page?.isOnly ?? true;
    await saveDocument(office, task, open, page?.number);
    if (target === "pdf") await checkFonts(office, task, open, checked.format);
    return target === "html" ? takePictures(task, open) : [];
  }
  const shorten = task.isPreview ? (open: OpenDocument) => shortenText(open, checked) : undefined;
  const pictures = await withDocument(office, loaded, task, work, shorten);
  if (!options.onePage && options.form_fields) await warnOfLostFormFields(office, task, checked);
  const words = await inputWords;
  if (isWhole) await compareWithInput(office, task, words, replacedText);
  else if (words) warnOfLostObjects(task, words);
  if (source === "pdf") await office.inSandbox("checkImportedText", task, { input: [file.path, task.output] }, null);
  return [resultOf(task), ...pictures];
}
