import { pickSheets, type SheetChoice } from "../../../../catalog/sheet-choice";
import { VOLATILE } from "../../../../readers/words/cells";
import { child, type Element, findAll, partsOfType, type Relation, textOf } from "../../../../readers/words/parts";
import type { WorkerJob } from "../../../../system/own-workers";
import type { ReadSettings, SheetSummary } from "../read-ods";
import { type SpooledSheet, spooledSheets, spoolRows } from "../spool";
import type { Book } from "./cell";
import { cellFormats, GENERAL } from "./formats";
import { leaveToOffice, NeedsOffice, Package } from "./package";
import { SPREADSHEET_NAMESPACE } from "./parts";
import { skippingPlainRows } from "./plain-rows";
import { isOn, SheetReader } from "./sheet";
import { readSharedStrings } from "./strings";

// Reads an xlsx without LibreOffice, if the result is sure to be the same. Nothing is warned of until that is known.

const WORKBOOK = "xl/workbook.xml";
/** LibreOffice would rename such a sheet. */
const UNUSUAL_NAME = /^$|^['\s]|['\s]$|[[\]*?:/\\\p{Cc}]|_x[\dA-F]{4}_/iu;
/** The share of the progress that reading takes. */
const READING = 0.8;

type ListedSheet = { name: string; visible: boolean; part: string };

type ReadSheet = SheetSummary & { visible: boolean; hasData: boolean };

function listSheets(workbook: Element, relations: Map<string, Relation>): ListedSheet[] {
  const sheets = findAll(child(workbook, "sheets"), "sheet").map(({ attributes }) => {
    const { name = "", state = "visible" } = attributes;
    const relation = relations.get(attributes["r:id"] ?? "");
    if (relation?.type !== "worksheet" || UNUSUAL_NAME.test(name)) leaveToOffice("an unusual sheet");
    return { name, visible: state === "visible", part: relation.part };
  });
  const names = new Set(sheets.map(({ name }) => name.toUpperCase()));
  const parts = new Set(sheets.map(({ part }) => part));
  if (Math.min(names.size, parts.size) < sheets.length) leaveToOffice("a repeated sheet");
  return sheets.some(({ visible }) => visible) ? sheets : leaveToOffice("no visible sheet");
}

function trustsResults(workbook: Element): boolean {
  const program = child(workbook, "fileVersion")?.attributes.appName;
  const { calcId, fullCalcOnLoad, forceFullCalc } = child(workbook, "calcPr")?.attributes ?? {};
  const isCalculated = (program === "xl" && calcId !== undefined) || program === "Calc";
  const hasVolatileName = findAll(workbook, "definedName").some((name) => VOLATILE.test(textOf(name)));
  return isCalculated && !isOn(fullCalcOnLoad) && !isOn(forceFullCalc) && !hasVolatileName;
}

async function openBook(xlsx: Package, settings: ReadSettings): Promise<{ book: Book; sheets: ListedSheet[] }> {
  if (partsOfType(await xlsx.relations(""), "officeDocument")[0] !== WORKBOOK) leaveToOffice("another layout");
  const workbook = await xlsx.tree(WORKBOOK, "workbook");
  const { date1904, dateCompatibility } = child(workbook, "workbookPr")?.attributes ?? {};
  const roundsValues = !isOn(child(workbook, "calcPr")?.attributes.fullPrecision ?? "1");
  const isStrict = workbook.attributes.xmlns !== SPREADSHEET_NAMESPACE || dateCompatibility !== undefined;
  if (isStrict || roundsValues) leaveToOffice("unusual settings");
  if (child(workbook, "pivotCaches") || child(workbook, "externalReferences")) leaveToOffice("pivot tables or links");

  const relations = await xlsx.relations(WORKBOOK);
  const sheets = listSheets(workbook, relations);
  const [stylesPart] = partsOfType(relations, "styles");
  const styles = stylesPart === undefined ? undefined : await xlsx.tree(stylesPart, "styleSheet");
  const book: Book = {
    ...settings,
    strings: await readSharedStrings(xlsx, partsOfType(relations, "sharedStrings")[0]),
    formats: styles ? cellFormats(styles) : [GENERAL],
    dateSystem: isOn(date1904) ? 1904 : 1900,
    trustsResults: trustsResults(workbook),
    hasConditionalFormats: findAll(child(styles, "dxfs"), "numFmt").length > 0,
  };
  return { book, sheets };
}

/** Every sheet is read, because damage or a formula without a result in any of them must be reported. */
async function spoolEverySheet(job: WorkerJob, settings: ReadSettings): Promise<ReadSheet[]> {
  const xlsx = await Package.open(job.input);
  const { book, sheets } = await openBook(xlsx, settings);
  const totalBytes = sheets.reduce((sum, { part }) => sum + xlsx.entry(part).size, 0);
  const read: ReadSheet[] = [];
  let done = 0;
  for (const [index, { name, visible, part }] of sheets.entries()) {
    const reader = new SheetReader(book, (rows) => {
      spoolRows(job, index, rows);
      job.progress((READING * done) / totalBytes);
    });
    await xlsx.read(part, reader, (parse) => {
      const feed = skippingPlainRows(reader, parse);
      return (piece, isLast) => {
        done += piece.length;
        feed(piece, isLast);
      };
    });
    const { width, droppedHidden, hasData, hasEmptyText, hasRows } = reader;
    if (!hasRows || (hasEmptyText && !hasData)) leaveToOffice("a sheet that may be empty");
    read.push({ index, name, visible, hasData, width, droppedHidden });
  }
  return read;
}

/** As `spoolSheets`, for the xlsx that is the job's input. Undefined if LibreOffice must read it. */
export async function spoolXlsxSheets(
  job: WorkerJob,
  settings: ReadSettings,
  choice: SheetChoice,
): Promise<SpooledSheet[] | undefined> {
  try {
    const sheets = await spoolEverySheet(job, settings);
    const chosen = pickSheets(choice, sheets, job.warn).flatMap((index) => sheets[index] ?? []);
    return spooledSheets(job, chosen);
  } catch (error) {
    if (error instanceof NeedsOffice) return undefined;
    throw error;
  }
}
