import { CHOSEN_SHEET_PROPERTY } from "../../catalog/operations/tables";
import { emptyWorkbook, onlyHiddenData, pickSheets } from "../../catalog/sheet-choice";
import type { ExportTask, OpenDocument } from "./document";
import { typed, type Uno, type UnoObject, unoException } from "./uno";

export type Sheet = { object: UnoObject; name: string; visible: boolean; hasData: boolean };

/** com.sun.star.sheet.CellFlags */
export const CELLS = { number: 1, date: 2, text: 4, formula: 16 };

/** com.sun.star.beans.PropertyAttribute */
const REMOVABLE = typed("short", 128);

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

/** Notes in the workbook which sheets are to become CSV or JSON. The others stay, because formulas may read them. */
export async function chooseSheet(task: ExportTask, open: OpenDocument): Promise<void> {
  const { uno, document } = open;
  const indexes = pickSheets(task.options, await listSheets(open), task.warn);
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
