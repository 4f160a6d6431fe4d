import { unfilledContents } from "./complete";
import type { OpenDocument } from "./document";
import type { CheckedFile } from "./open";
import { enumerated, indexed, struct, typed, type UnoObject, unoException } from "./uno";

// LibreOffice lays out every page before it exports one. For a thumbnail, all but the start is taken away first.

/** Several times what the densest page holds. */
const CHARACTERS_KEPT = typed("short", 30_000);
const ROWS_KEPT = 300;

const FIELD = "com.sun.star.text.textfield";

/** The number of pages that the document's own program counted. */
async function storedPageCount({ uno, document }: OpenDocument): Promise<string> {
  const about = await uno.call(document, "getDocumentProperties");
  const statistics = await uno.get<{ Name: string; Value: number }[]>(about, "DocumentStatistics");
  const count = statistics.find(({ Name }) => Name === "PageCount")?.Value ?? 0;
  return count > 1 ? `${count}` : "…";
}

/** Turns into plain text the fields that would otherwise describe the shortened document. */
async function freezeFields(open: OpenDocument, pageCount: string): Promise<void> {
  const { uno, document } = open;
  const fields = await Array.fromAsync(enumerated(uno, await uno.call(document, "getTextFields")));
  for (const field of fields) {
    const services = await uno.call<string[]>(field, "getSupportedServiceNames");
    const isReference = services.includes(`${FIELD}.GetReference`);
    if (!isReference && !services.includes(`${FIELD}.PageCount`)) continue;
    const text = isReference ? await uno.get<string>(field, "CurrentPresentation") : pageCount;
    await uno.call(await uno.call(field, "getAnchor"), "setString", text);
  }
}

/** Deletes all but the first pages of a long text, unless a contents list or a page number must be made from the rest. */
export async function shortenText(open: OpenDocument, file: CheckedFile): Promise<void> {
  const { uno, document } = open;
  if (file.pageNumbers.length > 0) return;
  try {
    const cursor = await uno.call(await uno.call(document, "getText"), "createTextCursor");
    if (!(await uno.call<boolean>(cursor, "goRight", CHARACTERS_KEPT, false))) return;
    const lists = await Array.fromAsync(indexed(uno, await uno.call(document, "getDocumentIndexes")));
    if ((await unfilledContents(open, lists)).length > 0) return;
    const pageCount = await storedPageCount(open);
    await uno.set(document, "RecordChanges", false);
    await uno.call(cursor, "gotoEnd", true);
    await uno.call(cursor, "setString", "");
    await freezeFields(open, pageCount);
  } catch (error) {
    // A document that cannot be edited, such as a protected one, only takes longer.
    if (!unoException(error)) throw error;
  }
}

/**
 * Makes the first rows of a long sheet its print area, and returns them. No cell is deleted, as formulas may read any.
 * A sheet whose author chose what to print, or on how many pages, is left alone.
 */
export async function printFirstRows(
  { uno }: OpenDocument,
  sheet: UnoObject,
  style: UnoObject,
  used: UnoObject,
): Promise<UnoObject | undefined> {
  if ((await uno.call<{ EndRow: number }>(used, "getRangeAddress")).EndRow < ROWS_KEPT) return undefined;
  if ((await uno.call<unknown[]>(sheet, "getPrintAreas")).length > 0) return undefined;
  for (const name of ["ScaleToPages", "ScaleToPagesY"]) if (await uno.get<number>(style, name)) return undefined;
  const whole = await uno.call<Record<string, number>>(sheet, "getRangeAddress");
  const rows = struct("com.sun.star.table.CellRangeAddress", { ...whole, EndRow: ROWS_KEPT - 1 });
  await uno.call(sheet, "setPrintAreas", typed("[]com.sun.star.table.CellRangeAddress", [rows]));
  return uno.call(sheet, "getCellRangeByPosition", 0, 0, whole.EndColumn, ROWS_KEPT - 1);
}
