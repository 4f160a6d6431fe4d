import type { RunContext } from "../../catalog/engine";
import { FORMATS, type FormatId } from "../../catalog/formats";
import { ConvertdError } from "../../core/errors";
import { hasShapes, isBlankText } from "./blank";
import { usedArea } from "./column-widths";
import type { OpenDocument } from "./document";
import type { OfficeFormat } from "./formats";
import { indexed, struct, typed } from "./uno";
import { CELLS, listSheets } from "./workbook";
import type { InputCheck } from "./worker/check-input";

// Mends what LibreOffice makes of the formats that it only imports, and refuses what it could not read.

/** com.sun.star.i18n.NumberFormatIndex.DATE_DIN_YYYYMMDD */
const ISO_DATE = typed("short", 33);

type ImportedFile = InputCheck & { format: OfficeFormat };

/** Their importers pass over what they do not know, and nothing here can tell what that was. */
const READ_IN_PART: readonly FormatId[] = ["pages", "numbers", "key", "vsd", "vsdx", "pub"];

type Size = { Width: number; Height: number };

/** LibreOffice does not say why it could not read a file. */
export function unreadableVariant({ id, ifUnreadable }: OfficeFormat, outcome: string): ConvertdError {
  return new ConvertdError(
    "unsupported_input",
    `LibreOffice ${outcome} this file (${FORMATS[id].label}). ${ifUnreadable}`,
  );
}

async function isBlank(open: OpenDocument): Promise<boolean> {
  if (open.kind === "text") return isBlankText(open);
  // A chart or a text box may be all that is left of a workbook whose cells could not be read.
  if (open.kind === "sheet") return !(await listSheets(open)).some(({ hasData }) => hasData);
  return !(await hasShapes(open));
}

/** Draw centres a picture on a sheet of paper, and shrinks it to fit. The page takes the picture's size instead. */
async function fitPageToPicture({ uno, document }: OpenDocument, file: ImportedFile): Promise<void> {
  const page = await uno.call(await uno.call(document, "getDrawPages"), "getByIndex", 0);
  const [picture] = await Array.fromAsync(indexed(uno, page));
  const size = picture && (await uno.call<Size>(picture, "getSize"));
  if (!picture || !size || size.Width <= 1 || size.Height <= 1) {
    throw new ConvertdError("corrupt_input", `This ${file.format.id} file is damaged, and shows nothing.`);
  }
  for (const side of ["Left", "Right", "Top", "Bottom"]) await uno.set(page, `Border${side}`, 0);
  await uno.set(page, "Width", size.Width);
  await uno.set(page, "Height", size.Height);
  await uno.call(picture, "setPosition", struct("com.sun.star.awt.Point", { X: 0, Y: 0 }));
  await uno.call(picture, "setSize", struct("com.sun.star.awt.Size", size));
}

/** Calc heads each column with its name, type and length, as in "PRICE,N,8,2". Only the name is wanted. */
async function tidyTable(context: RunContext, open: OpenDocument, file: ImportedFile): Promise<void> {
  const { uno, document } = open;
  const sheet = await uno.call(await uno.call(document, "getSheets"), "getByIndex", 0);
  const area = await usedArea(open, sheet);
  const { EndColumn, EndRow } = await uno.call<{ EndColumn: number; EndRow: number }>(area, "getRangeAddress");
  const formats = await uno.call(document, "getNumberFormats");
  const isoDate = await uno.call<number>(formats, "getFormatIndex", ISO_DATE, struct("com.sun.star.lang.Locale", {}));
  const memoNames: string[] = [];
  for (let column = 0; column <= EndColumn; column++) {
    const cell = await uno.call(sheet, "getCellByPosition", column, 0);
    const [name = "", type] = (await uno.call<string>(cell, "getString")).split(",");
    await uno.call(cell, "setString", name);
    if (EndRow === 0) continue;
    const values = await uno.call(sheet, "getCellRangeByPosition", column, 1, column, EndRow);
    // A table says nothing of how a date is shown, and Calc would drop its century.
    if (type === "D") await uno.set(values, "NumberFormat", isoDate);
    if (!file.memoColumns?.includes(column)) continue;
    memoNames.push(name);
    await uno.call(values, "clearContents", typed("long", CELLS.number | CELLS.text));
  }
  await uno.call(sheet, "setName", "Sheet1");
  await uno.set(await uno.call(area, "getColumns"), "OptimalWidth", true);
  if (memoNames.length === 0) return;
  const cause = "These columns are empty, because their content is in a separate memo file (.dbt or .fpt)";
  context.warn("content_missing", `${cause}: ${memoNames.join(", ")}.`);
}

/** LibreOffice 7.4 reads 1234567.89 as 1234570, and 25.2 as 1234567.9, in what Numbers writes today. */
async function warnOfRounding(context: RunContext, open: OpenDocument, { ifUnreadable }: OfficeFormat): Promise<void> {
  for (const { object } of await listSheets(open)) {
    const numbers = await open.uno.call(object, "queryContentCells", CELLS.number | CELLS.formula);
    if (!(await open.uno.call<boolean>(numbers, "hasElements"))) continue;
    context.warn(
      "content_missing",
      `LibreOffice may round this file's numbers to as few as six digits. ${ifUnreadable}`,
    );
    return;
  }
}

export async function finishImport(context: RunContext, open: OpenDocument, file: ImportedFile): Promise<void> {
  const { format } = file;
  if (format.ifUnreadable && (await isBlank(open))) {
    throw unreadableVariant(format, "knows only some versions of this format, and finds nothing in");
  }
  if (READ_IN_PART.includes(format.id)) {
    const cause = "LibreOffice knows only part of this format, so some shapes, lines or styles may be missing.";
    context.warn("layout_approximate", `${cause} ${format.ifUnreadable}`);
  }
  if (file.isNewerNumbers) await warnOfRounding(context, open, format);
  if (format.id === "emf" || format.id === "wmf") await fitPageToPicture(open, file);
  if (format.id === "dbf") await tidyTable(context, open, file);
}
