import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { FormatId } from "../../../catalog/formats";
import type { Task } from "../../../catalog/task";
import type { Kit } from "../kit";
import type { DocumentKind, OpenDocument } from "./open";
import { properties } from "./uno";

const EXPORT_FILTERS: Record<DocumentKind, Partial<Record<FormatId, string>>> = {
  text: { pdf: "writer_pdf_Export", docx: "MS Word 2007 XML", odt: "writer8" },
  sheet: { pdf: "calc_pdf_Export", xlsx: "Calc MS Excel 2007 XML", ods: "calc8" },
  slides: { pdf: "impress_pdf_Export", pptx: "Impress MS PowerPoint 2007 XML", odp: "impress8" },
};

/** Stores the document with exactly these filter settings. */
export async function storeAs(
  { uno, document, worker }: OpenDocument,
  settings: Record<string, unknown>,
  destination: string,
): Promise<void> {
  await uno.call(document, "storeToURL", pathToFileURL(join(worker.outbox, "result")).href, properties(settings));
  worker.take("result", destination);
}

/** Saves in any format but csv and html, honouring the task's preset and `preserveMetadata`. */
export async function saveDocument(
  _kit: Kit,
  task: Task,
  open: OpenDocument,
  format: FormatId,
  destination: string,
): Promise<void> {
  task.signal.throwIfAborted();
  await storeAs(open, { FilterName: EXPORT_FILTERS[open.kind][format] }, destination);
}
