import type { OpenDocument } from "./document";
import { properties, typed, type UnoObject } from "./uno";
import { CELLS, createService } from "./workbook";

type Area = { EndColumn: number };

/** In hundredths of a millimetre. No number needs more, but a formula's text might ask for it. */
const MAX_WIDTH = 6000;
const EXTRA_TWIPS = 30;

export async function usedArea({ uno }: OpenDocument, sheet: UnoObject): Promise<UnoObject> {
  const cursor = await uno.call(sheet, "createCursor");
  await uno.call(cursor, "gotoEndOfUsedArea", true);
  return cursor;
}

/**
 * Widens the columns whose numbers or dates would print as ###, and narrows none.
 * `keepChosen` spares the widths that the author set, on which their own page breaks depend. Only the cells of `within` are measured.
 */
export async function widenForNumbers(
  open: OpenDocument,
  sheet: UnoObject,
  keepChosen: boolean,
  within = sheet,
): Promise<void> {
  const { uno, document } = open;
  const numbers = await uno.call(within, "queryContentCells", CELLS.number | CELLS.date | CELLS.formula);
  if (!(await uno.call<boolean>(numbers, "hasElements")) || (await uno.call<boolean>(sheet, "isProtected"))) return;
  const visible = await uno.call(numbers, "queryVisibleCells");
  if (!(await uno.call<boolean>(visible, "hasElements"))) return;

  const { EndColumn } = await uno.call<Area>(await usedArea(open, sheet), "getRangeAddress");
  const columns = await uno.call(sheet, "getColumns");
  const last = await uno.call(columns, "getByIndex", (await uno.call<number>(columns, "getCount")) - 1);
  const usual = await uno.get<number>(last, "Width");
  const before: [UnoObject, number][] = [];
  for (let index = 0; index <= EndColumn; index++) {
    const column = await uno.call(columns, "getByIndex", index);
    before.push([column, await uno.get<number>(column, "Width")]);
  }

  // Only the menu command measures just the selected cells. OptimalWidth would measure titles too.
  const view = await uno.call(document, "getCurrentController");
  await uno.call(view, "setActiveSheet", sheet);
  await uno.call(view, "select", visible);
  const dispatcher = await createService(uno, "frame.DispatchHelper");
  const frame = await uno.call(view, "getFrame");
  const extra = properties({ aExtraWidth: typed("unsigned short", EXTRA_TWIPS) });
  await uno.call(dispatcher, "executeDispatch", frame, ".uno:SetOptimalColumnWidth", "", 0, extra);

  for (const [column, width] of before) {
    const needed = await uno.get<number>(column, "Width");
    const wanted = keepChosen && width !== usual ? width : Math.max(width, Math.min(needed, MAX_WIDTH));
    if (wanted !== needed) await uno.set(column, "Width", wanted);
  }
}
