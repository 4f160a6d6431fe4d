import type { LocalFile, RunContext } from "../../catalog/engine";
import type { DocumentKind } from "../../catalog/formats";
import { ConvertdError, hasCode } from "../../core/errors";
import type { Facts } from "../../core/facts";
import { completeText } from "./complete";
import type { Office, OpenDocument } from "./document";
import { loadableFormat } from "./formats";
import { checkFile, withDocument } from "./open";
import { indexed, type Uno, type UnoObject, unoException } from "./uno";
import { listSheets } from "./workbook";

/** The codes with which a locked file is turned down. */
const LOCK_CODES: readonly string[] = ["password_required", "wrong_password", "unsupported_input"];

const isVisible = (characters: string): boolean => /[^\s\p{Cc}\ufffc]/u.test(characters);

async function tableHasText(uno: Uno, shape: UnoObject): Promise<boolean> {
  const table = await uno.get(shape, "Model");
  const rows = await uno.get<number>(table, "RowCount");
  const columns = await uno.get<number>(table, "ColumnCount");
  for (let row = 0; row < rows; row++) {
    for (let column = 0; column < columns; column++) {
      const cell = await uno.call(table, "getCellByPosition", column, row);
      if (isVisible(await uno.distinct(cell, "getString"))) return true;
    }
  }
  return false;
}

async function shapeHasText(uno: Uno, shape: UnoObject): Promise<boolean> {
  try {
    const type = await uno.call<string>(shape, "getShapeType");
    if (type.endsWith(".GroupShape")) return await anyShapeHasText(uno, shape);
    if (type.endsWith(".TableShape")) return await tableHasText(uno, shape);
    return isVisible(await uno.distinct(shape, "getString"));
  } catch (error) {
    // Pictures and embedded objects have no text to ask for.
    if (unoException(error)) return false;
    throw error;
  }
}

async function anyShapeHasText(uno: Uno, shapes: UnoObject): Promise<boolean> {
  for await (const shape of indexed(uno, shapes)) if (await shapeHasText(uno, shape)) return true;
  return false;
}

async function textFacts({ uno, document }: OpenDocument): Promise<Facts> {
  const pages = await uno.get<number>(await uno.call(document, "getCurrentController"), "PageCount");
  // A search reaches into tables, frames, headers and notes, but not into drawn shapes.
  const search = await uno.call(document, "createSearchDescriptor");
  await uno.set(search, "SearchRegularExpression", true);
  await uno.call(search, "setSearchString", "[\\p{L}\\p{N}\\p{P}]");
  const found = await uno.call<UnoObject | null>(document, "findFirst", search);
  return { pages, has_text: found !== null || (await anyShapeHasText(uno, await uno.get(document, "DrawPage"))) };
}

async function workbookFacts(open: OpenDocument): Promise<Facts> {
  const sheets = await listSheets(open);
  return { sheets: sheets.map(({ name }) => name), has_text: sheets.some(({ hasData }) => hasData) };
}

async function slidesFacts({ uno, document }: OpenDocument): Promise<Facts> {
  const slides = await uno.call(document, "getDrawPages");
  const pages = await uno.call<number>(slides, "getCount");
  for await (const slide of indexed(uno, slides)) {
    if (await anyShapeHasText(uno, slide)) return { pages, has_text: true };
  }
  return { pages, has_text: false };
}

const FACTS_OF_KIND: Record<DocumentKind, (open: OpenDocument) => Promise<Facts>> = {
  text: textFacts,
  sheet: workbookFacts,
  slides: slidesFacts,
  drawing: slidesFacts,
};

export async function readDocumentFacts(office: Office, file: LocalFile, context: RunContext): Promise<Facts> {
  const format = file.format && loadableFormat(file.format, false);
  if (!format) return {};
  const checked = await checkFile(office, file, format, context, { findMacros: false });
  try {
    return await withDocument(office, checked, context, async (open) => {
      if (open.kind === "text") await completeText(context, open, checked);
      return { ...(await FACTS_OF_KIND[open.kind](open)), encrypted: open.wasLocked };
    });
  } catch (error) {
    // A version that LibreOffice cannot read is not thereby locked.
    if (format.ifUnreadable && hasCode(error, "unsupported_input")) return {};
    if (error instanceof ConvertdError && LOCK_CODES.includes(error.code)) return { encrypted: true };
    throw error;
  }
}
