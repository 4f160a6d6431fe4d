import { usedArea, widenForNumbers } from "./column-widths";
import type { ExportTask, OpenDocument } from "./document";
import { printFirstRows } from "./preview";
import { fitOnOnePage } from "./single-page";
import { typed, type Uno, type UnoObject } from "./uno";
import type { Sheet } from "./workbook";

const LANDSCAPE_BELOW = 0.85;
const UNREADABLE_BELOW = 0.45;

async function hasOwnSetUp(uno: Uno, sheet: UnoObject, style: UnoObject, isShortened: boolean): Promise<boolean> {
  for (const name of ["ScaleToPages", "ScaleToPagesX", "ScaleToPagesY"]) {
    if (await uno.get<number>(style, name)) return true;
  }
  if (![0, 100].includes(await uno.get<number>(style, "PageScale"))) return true;
  if (!isShortened && (await uno.call<unknown[]>(sheet, "getPrintAreas")).length > 0) return true;
  return (await uno.call<{ ManualBreak: boolean }[]>(sheet, "getColumnPageBreaks")).some((each) => each.ManualBreak);
}

/** LibreOffice gives its default style the sheet's name as a header and "Page 1" as a footer. */
async function removeStockHeader(uno: Uno, style: UnoObject, sheets: Sheet[]): Promise<void> {
  async function textOf(part: string): Promise<string> {
    const content = await uno.get(style, `RightPage${part}Content`);
    const areas: string[] = [];
    for (const side of ["Left", "Center", "Right"]) {
      areas.push(await uno.call<string>(await uno.call(content, `get${side}Text`), "getString"));
    }
    return areas.join("|");
  }
  const header = await textOf("Header");
  if (["???", "Sheet1", ...sheets.map(({ name }) => name)].some((name) => header === `|${name}|`)) {
    await uno.set(style, "HeaderIsOn", false);
    if (/^\|Page \d+\|$/.test(await textOf("Footer"))) await uno.set(style, "FooterIsOn", false);
  }
}

/** Returns the scale at which the content will print. */
async function fitAcross(uno: Uno, style: UnoObject, contentWidth: number): Promise<number> {
  const margins = (await uno.get<number>(style, "LeftMargin")) + (await uno.get<number>(style, "RightMargin"));
  const width = await uno.get<number>(style, "Width");
  const height = await uno.get<number>(style, "Height");
  const turn = width < height && (width - margins) / contentWidth < LANDSCAPE_BELOW;
  if (turn) {
    await uno.set(style, "IsLandscape", true);
    await uno.set(style, "Width", height);
    await uno.set(style, "Height", width);
  }
  await uno.set(style, "ScaleToPagesX", 1);
  await uno.set(style, "ScaleToPagesY", 0);
  return ((turn ? height : width) - margins) / contentWidth;
}

function warnIfSmall(task: ExportTask, name: string, scale: number): void {
  if (scale >= UNREADABLE_BELOW) return;
  const [cause, key] = task.options.single_page_sheets ? ["large", "single_page_sheets"] : ["wide", "fit_width"];
  const shrunk = `Sheet "${name}" is so ${cause} that it prints at ${Math.max(10, Math.round(scale * 100))}% of its size.`;
  task.warn("small_print", `${shrunk} Set ${key} to false to spread it over more pages.`);
}

/** Sets up the pages of the sheets that will print. `measured` means that the columns are known to be wide enough. */
export async function layOutPages(
  task: ExportTask,
  open: OpenDocument,
  sheets: Sheet[],
  measured: boolean,
): Promise<void> {
  const { uno, document } = open;
  const styles = await uno.call(await uno.call(document, "getStyleFamilies"), "getByName", "PageStyles");
  await removeStockHeader(uno, await uno.call(styles, "getByName", "Default"), sheets);

  // LibreOffice prints a print area even if its sheet is hidden.
  for (const { object } of sheets.filter(({ visible }) => !visible)) {
    await uno.call(object, "setPrintAreas", typed("[]com.sun.star.table.CellRangeAddress", []));
  }

  if (task.options.single_page_sheets) {
    for (const sheet of sheets.filter(({ visible }) => visible)) {
      if (!measured) await widenForNumbers(open, sheet.object, false);
      warnIfSmall(task, sheet.name, await fitOnOnePage(open, styles, sheet.object));
    }
    return;
  }

  // Sheets may share a page style, and then the widest decides.
  const widest = new Map<string, { style: UnoObject; width: number; name: string }>();
  for (const { object, name } of sheets.filter(({ visible }) => visible)) {
    const styleName = await uno.get<string>(object, "PageStyle");
    const style = await uno.call(styles, "getByName", styleName);
    const firstRows = task.isPreview
      ? await printFirstRows(open, object, style, await usedArea(open, object))
      : undefined;
    const own = await hasOwnSetUp(uno, object, style, firstRows !== undefined);
    if (!measured) await widenForNumbers(open, object, own, firstRows);
    if (own || !task.options.fit_width) continue;
    const { Width: width } = await uno.get<{ Width: number }>(await usedArea(open, object), "Size");
    if (width > (widest.get(styleName)?.width ?? 0)) widest.set(styleName, { style, width, name });
  }

  for (const { style, width, name } of widest.values()) {
    warnIfSmall(task, name, await fitAcross(uno, style, width));
  }
}
