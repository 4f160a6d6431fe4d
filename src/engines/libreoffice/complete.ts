import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { RunContext } from "../../catalog/engine";
import { FORMATS } from "../../catalog/formats";
import type { OpenDocument } from "./document";
import { entriesOf, giveHeadingsLevels } from "./indexes";
import type { CheckedFile } from "./open";
import { indexed, properties, typed, type UnoObject, unoException } from "./uno";
import type { EmbeddedFormat } from "./worker/word/embedded-parts";

// Does to a loaded text document what Word does when it opens one: merges embedded files, and fills contents lists.

const EMBEDDED_FILTERS: Record<EmbeddedFormat, Record<string, unknown>> = {
  docx: { FilterName: FORMATS.docx.office.importFilter },
  rtf: { FilterName: FORMATS.rtf.office.importFilter },
  html: { FilterName: FORMATS.html.office.preparedImportFilter },
  txt: { FilterName: FORMATS.txt.office.preparedImportFilter, FilterOptions: FORMATS.txt.office.filterOptions },
};

const FROM_BOOKMARK = typed("short", 2);
const PAGE_NUMBER_AS_STYLED = typed("short", 4);

/** Removes a marker, and gives a cursor where it stood. */
async function takeMarker({ uno, document }: OpenDocument, marker: string): Promise<UnoObject | undefined> {
  const search = await uno.call(document, "createSearchDescriptor");
  await uno.call(search, "setSearchString", marker);
  const found = await uno.call<UnoObject | null>(document, "findFirst", search);
  if (found) await uno.call(found, "setString", "");
  return found ?? undefined;
}

async function insertEmbeddedFiles(context: RunContext, open: OpenDocument, file: CheckedFile): Promise<void> {
  const { uno, worker } = open;
  for (const { marker, format } of file.embedded) {
    const cursor = await takeMarker(open, marker);
    if (!cursor) continue;
    const url = pathToFileURL(worker.give(join(file.folder, marker), `${marker}.${format}`)).href;
    try {
      await uno.call(cursor, "insertDocumentFromURL", url, properties(EMBEDDED_FILTERS[format]));
    } catch (error) {
      if (!unoException(error)) throw error;
      context.warn("content_missing", `A ${format} file that the document includes is unreadable, and was left out.`);
    }
  }
}

async function insertPageNumbers(open: OpenDocument, file: CheckedFile): Promise<void> {
  const { uno, document } = open;
  for (const { marker, bookmark } of file.pageNumbers) {
    const cursor = await takeMarker(open, marker);
    if (!cursor) continue;
    const field = await uno.call(document, "createInstance", "com.sun.star.text.textfield.GetReference");
    await uno.set(field, "ReferenceFieldSource", FROM_BOOKMARK);
    await uno.set(field, "ReferenceFieldPart", PAGE_NUMBER_AS_STYLED);
    await uno.set(field, "SourceName", bookmark);
    await uno.call(await uno.call(cursor, "getText"), "insertTextContent", cursor, field, false);
  }
}

/** Lists with no entries, which hold at most a line such as "Right-click to update". */
export async function unfilledContents({ uno }: OpenDocument, lists: UnoObject[]): Promise<UnoObject[]> {
  const unfilled: UnoObject[] = [];
  for (const list of lists) {
    if (!(await uno.call<string>(list, "getServiceName")).endsWith(".ContentIndex")) continue;
    const characters = await uno.distinct(await uno.call(list, "getAnchor"), "getString");
    if (characters.includes("\t")) continue;
    if (!/\n|\d$/.test(await entriesOf(uno, list))) unfilled.push(list);
  }
  return unfilled;
}

export async function completeText(context: RunContext, open: OpenDocument, file: CheckedFile): Promise<void> {
  const { uno, document } = open;
  await insertEmbeddedFiles(context, open, file);
  const lists = await Array.fromAsync(indexed(uno, await uno.call(document, "getDocumentIndexes")));
  const unfilled = await unfilledContents(open, lists);
  if (unfilled.length === 0 && file.pageNumbers.length === 0) return;

  for (const list of lists) await uno.set(list, "IsProtected", false);
  await insertPageNumbers(open, file);
  if (unfilled.length > 0) await giveHeadingsLevels(open);
  // A list that has grown pushes the headings to later pages, so it is filled twice.
  for (const list of [...unfilled, ...unfilled]) await uno.call(list, "update");
  // Counting the pages lays them all out, which the references need.
  await uno.get(await uno.call(document, "getCurrentController"), "PageCount");
  await uno.call(await uno.call(document, "getTextFields"), "refresh");
}
