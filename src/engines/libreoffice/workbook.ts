import { CHOSEN_SHEET_PROPERTY } from "../../catalog/operations/tables";
import { isAllSheets } from "../../catalog/options/sheets";
import { ConvertdError } from "../../core/errors";
import { quoted } from "../../core/spelling";
import type { ExportTask, OpenDocument } from "./document";
import { typed, type Uno, type UnoObject, unoException } from "./uno";

export type Sheet = { object: UnoObject; name: string; visible: boolean; hasData: boolean };

/** com.sun.star.sheet.CellFlags */
export const CELLS = { number: 1, date: 2, text: 4, formula: 16 };

/** com.sun.star.beans.PropertyAttribute */
const REMOVABLE = typed("short", 128);

const MOST_NAMES_LISTED = 20;

const ASKS_FOR_RECALCULATION =
  "boolean(//*[local-name()='calcPr']/@*[name()='fullCalcOnLoad' or name()='forceFullCalc'][.='1' or .='true'])";

export const createService = (uno: Uno, name: string): Promise<UnoObject> =>
  uno.call(uno.serviceManager, "createInstance", `com.sun.star.${name}`);

export async function listSheets({ uno, document }: OpenDocument): Promise<Sheet[]> {
  const all = await uno.call(document, "getSheets");
  const sheets: Sheet[] = [];
  for (const name of await uno.call<string[]>(all, "getElementNames")) {
    const object = await uno.call(all, "getByName", name);
    const filled = await uno.call(object, "queryContentCells", CELLS.number | CELLS.date | CELLS.text | CELLS.formula);
    const hasData = await uno.call<boolean>(filled, "hasElements");
    sheets.push({ object, name, visible: await uno.get<boolean>(object, "IsVisible"), hasData });
  }
  return sheets;
}

async function asksForRecalculation({ uno, url }: OpenDocument): Promise<boolean> {
  const service = "com.sun.star.packages.zip.ZipFileAccess";
  try {
    const zip = await uno.call(uno.serviceManager, "createInstanceWithArguments", service, [url]);
    const stream = await uno.call(zip, "getByName", "xl/workbook.xml");
    const xml = await uno.call(await createService(uno, "xml.dom.DocumentBuilder"), "parse", stream);
    const answer = await uno.call(await createService(uno, "xml.xpath.XPathAPI"), "eval", xml, ASKS_FOR_RECALCULATION);
    return await uno.call<boolean>(answer, "getBoolean");
  } catch (error) {
    // A locked workbook is no zip, and the program that locked it has stored its results.
    if (unoException(error)) return false;
    throw error;
  }
}

/** LibreOffice calculates formulas that hold no result, but ignores an xlsx's request to calculate them all. */
export async function recalculateIfAsked(open: OpenDocument): Promise<void> {
  if (await asksForRecalculation(open)) await open.uno.call(open.document, "calculateAll");
}

const emptyWorkbook = (): ConvertdError => new ConvertdError("nothing_to_convert", "The workbook holds no data.");

const onlyHiddenData = (advice: string): ConvertdError =>
  new ConvertdError("nothing_to_convert", `Only the workbook's hidden sheets hold data. ${advice}`);

function sheetNumbered(number: number, sheets: Sheet[]): number {
  if (number <= sheets.length) return number - 1;
  // A sheet is often named after a year.
  const named = sheets.findIndex(({ name }) => name === String(number));
  if (named >= 0) return named;
  const count = sheets.length === 1 ? "1 sheet" : `${sheets.length} sheets`;
  throw new ConvertdError("invalid_range", `There is no sheet ${number}: the workbook has ${count}.`);
}

function sheetNamed(wanted: string, sheets: Sheet[]): number {
  const loosely = (name: string): string => name.normalize().trim().toLowerCase();
  const found =
    sheets.find(({ name }) => name === wanted) ?? sheets.find(({ name }) => loosely(name) === loosely(wanted));
  if (found) return sheets.indexOf(found);
  const names = sheets.filter(({ visible }) => visible).map(({ name }) => quoted(name));
  const listed = `${names.slice(0, MOST_NAMES_LISTED).join(", ")}${names.length > MOST_NAMES_LISTED ? " and more" : ""}`;
  throw new ConvertdError("invalid_range", `There is no sheet named ${quoted(wanted)}. The workbook has ${listed}.`);
}

/** Returns the indexes of the sheets to export. */
function pickSheets(task: ExportTask, sheets: Sheet[]): number[] {
  const { sheet: picked, every_sheet } = task.options;
  if (typeof picked === "number") return [sheetNumbered(picked, sheets)];
  if (picked !== undefined && !isAllSheets(picked)) return [sheetNamed(picked, sheets)];
  const filled = sheets.filter(({ hasData }) => hasData);
  const shown = filled.filter(({ visible }) => visible);
  const [first] = shown;
  if (!first) throw filled.length > 0 ? onlyHiddenData("Pick one with the sheet option.") : emptyWorkbook();
  if (every_sheet || isAllSheets(picked)) return shown.map((sheet) => sheets.indexOf(sheet));
  const index = sheets.indexOf(first);
  if (filled.length > 1) {
    const exported = `Only sheet ${index + 1} ("${first.name}") of the ${filled.length} with data was exported.`;
    task.warn("sheets_dropped", `${exported} Pick another with the sheet option.`);
  }
  return [index];
}

/** Notes in the workbook which sheets are to become CSV or JSON. The others stay, because formulas may read them. */
export async function chooseSheet(task: ExportTask, open: OpenDocument): Promise<void> {
  const { uno, document } = open;
  const indexes = pickSheets(task, await listSheets(open));
  const custom = await uno.call(await uno.call(document, "getDocumentProperties"), "getUserDefinedProperties");
  const known = await uno.call(custom, "getPropertySetInfo");
  if (await uno.call<boolean>(known, "hasPropertyByName", CHOSEN_SHEET_PROPERTY)) {
    await uno.call(custom, "removeProperty", CHOSEN_SHEET_PROPERTY);
  }
  await uno.call(custom, "addProperty", CHOSEN_SHEET_PROPERTY, REMOVABLE, indexes.join());
}

/** Refuses a workbook whose visible sheets have neither data nor drawings. */
export async function requireContent({ uno }: OpenDocument, sheets: Sheet[]): Promise<void> {
  for (const { object, hasData } of sheets.filter(({ visible }) => visible)) {
    if (hasData || (await uno.call<boolean>(await uno.call(object, "getDrawPage"), "hasElements"))) return;
  }
  throw sheets.some(({ hasData }) => hasData) ? onlyHiddenData("Unhide one first.") : emptyWorkbook();
}
