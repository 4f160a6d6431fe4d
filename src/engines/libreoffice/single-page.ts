import { usedArea } from "./column-widths";
import type { OpenDocument } from "./document";
import { indexed, typed, type UnoObject } from "./uno";

// LibreOffice's own SinglePageSheets always prints the hidden sheets, and makes pages that are too large for viewers.
// A page style for each sheet has neither fault. Lengths are in hundredths of a millimetre.

type Size = { Width: number; Height: number };

const MARGIN = 1000;
/** Viewers show no page that is longer than 200 inches. */
const LONGEST_SIDE = 500_000;
/** LibreOffice rounds each row and column as it prints them. */
const SLACK = 1.01;

/** How far the cells and the drawings reach. */
async function contentSize(open: OpenDocument, sheet: UnoObject): Promise<Size> {
  const { uno } = open;
  const size = await uno.get<Size>(await usedArea(open, sheet), "Size");
  for await (const shape of indexed(uno, await uno.call(sheet, "getDrawPage"))) {
    const { X, Y } = await uno.call<{ X: number; Y: number }>(shape, "getPosition");
    const { Width, Height } = await uno.call<Size>(shape, "getSize");
    // A right-to-left sheet counts from its right edge, with negative numbers.
    size.Width = Math.max(size.Width, X + Width, -X);
    size.Height = Math.max(size.Height, Y + Height);
  }
  return size;
}

/** Gives a sheet a page that holds all of it, and is no smaller than its paper. Returns the scale of the print. */
export async function fitOnOnePage(open: OpenDocument, styles: UnoObject, sheet: UnoObject): Promise<number> {
  const { uno, document } = open;
  const own = await uno.call(styles, "getByName", await uno.get<string>(sheet, "PageStyle"));
  const paper = await uno.get<Size>(own, "Size");
  const content = await contentSize(open, sheet);
  const scale = Math.min(1, LONGEST_SIDE / (Math.max(content.Width, content.Height) * SLACK + 2 * MARGIN));
  const side = (key: keyof Size): number =>
    Math.max(paper[key], Math.min(LONGEST_SIDE, Math.round(content[key] * SLACK * scale) + 2 * MARGIN));

  const name = crypto.randomUUID();
  const style = await uno.call(document, "createInstance", "com.sun.star.style.PageStyle");
  await uno.call(styles, "insertByName", name, style);
  const settings = {
    IsLandscape: side("Width") > side("Height"),
    Width: side("Width"),
    Height: side("Height"),
    HeaderIsOn: false,
    FooterIsOn: false,
    PrintGrid: await uno.get<boolean>(own, "PrintGrid"),
    ScaleToPages: 1,
  };
  for (const [key, value] of Object.entries(settings)) await uno.set(style, key, value);
  for (const edge of ["Left", "Right", "Top", "Bottom"]) await uno.set(style, `${edge}Margin`, MARGIN);
  await uno.set(sheet, "PageStyle", name);
  await uno.call(sheet, "removeAllManualPageBreaks");
  await uno.call(sheet, "setPrintAreas", typed("[]com.sun.star.table.CellRangeAddress", []));
  await uno.set(sheet, "AutomaticPrintArea", true);
  return scale;
}
