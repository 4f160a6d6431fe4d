import { rmSync } from "node:fs";
import { join } from "node:path";
import type { DocumentKind } from "../../catalog/formats";
import { hasRightToLeft } from "../../core/text-direction";
import { bodyCharacters, type ExportTask, type Office, type OpenDocument, storeAs } from "./document";
import { reload } from "./open";
import type { Adaptation } from "./worker/flat/adapt";

// Work that would take a UNO call for each word is done by a sandboxed worker, on the document saved as flat ODF.

const FLAT_TEXT = "OpenDocument Text Flat XML";
const FLAT_FILTERS: Record<DocumentKind, string> = {
  text: FLAT_TEXT,
  sheet: "OpenDocument Spreadsheet Flat XML",
  slides: "OpenDocument Presentation Flat XML",
  drawing: "OpenDocument Drawing Flat XML",
};

async function withFlatCopy<Result>(
  task: ExportTask,
  open: OpenDocument,
  work: (path: string) => Promise<Result>,
): Promise<Result> {
  const path = join(task.workDir, "flat.xml");
  const FilterName = FLAT_FILTERS[open.kind];
  await storeAs(open, { FilterName, DocumentBaseURL: open.shownUrl }, path);
  const result = await work(path);
  rmSync(path);
  return result;
}

async function adapt(
  office: Office,
  task: ExportTask,
  open: OpenDocument,
  change: Adaptation["change"],
): Promise<void> {
  const outputFolder = join(task.workDir, change);
  const changed = await withFlatCopy(task, open, (input) =>
    office.inSandbox("adaptText", task, { input, outputFolder }, { target: task.target, change }),
  );
  if (changed) await reload(open, join(outputFolder, "adapted"), FLAT_TEXT);
}

/** For txt, html and epub: removes hidden text, writes equations as text, and keeps rows, headers and footers in txt. */
export function adaptToReflow(office: Office, task: ExportTask, open: OpenDocument): Promise<void> {
  return adapt(office, task, open, "reflow");
}

/** Word's formats have no hidden sections or fields that hide, and LibreOffice would save them as ordinary text. */
export async function dropHiddenParts(office: Office, task: ExportTask, open: OpenDocument): Promise<void> {
  const { uno, document } = open;
  const sections = await uno.call(document, "getTextSections");
  const fields = await uno.call(await uno.call(document, "getTextFields"), "createEnumeration");
  const mayHide =
    (await uno.call<boolean>(sections, "hasElements")) || (await uno.call<boolean>(fields, "hasMoreElements"));
  if (mayHide) await adapt(office, task, open, "hiding");
}

/** Plain text states no direction, and LibreOffice would lay all of it out from the left. */
export async function adaptDirection(office: Office, task: ExportTask, open: OpenDocument): Promise<void> {
  if (hasRightToLeft(await bodyCharacters(open))) await adapt(office, task, open, "direction");
}

/** The stand-ins for the usual Office fonts. A font that is absent falls back to another one, such as DejaVu or Noto. */
const STAND_IN = /^(Liberation|Carlito|Caladea|OpenSymbol)/;

export async function warnOfReplacedFonts(
  office: Office,
  task: ExportTask,
  open: OpenDocument,
  inPdf: string[],
): Promise<void> {
  if (inPdf.every((font) => STAND_IN.test(font))) return;
  await withFlatCopy(task, open, (input) => office.inSandbox("warnOfReplacedFonts", task, { input }, { inPdf }));
}
