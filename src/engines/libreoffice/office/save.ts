import { rmSync } from "node:fs";
import { join } from "node:path";
import type { Task } from "../../../catalog/engine";
import type { FormatId } from "../../../catalog/formats";
import { ConvertdError } from "../../../core/errors";
import type { Kit } from "../kit";
import { acceptChanges } from "./changes";
import { checkContent } from "./content";
import { shownUrl } from "./location";
import type { DocumentKind, OpenDocument } from "./open";
import { savePlainText } from "./plain-text";
import { clearProperties } from "./properties";
import { storeAs } from "./store";
import { properties } from "./uno";

export { storeAs };

const EXPORT_FILTERS: Record<DocumentKind, Partial<Record<FormatId, string>>> = {
  text: {
    pdf: "writer_pdf_Export",
    docx: "MS Word 2007 XML",
    odt: "writer8",
    rtf: "Rich Text Format",
    txt: "Text (encoded)",
    epub: "EPUB",
  },
  sheet: { pdf: "calc_pdf_Export", xlsx: "Calc MS Excel 2007 XML", ods: "calc8" },
  slides: { pdf: "impress_pdf_Export", pptx: "Impress MS PowerPoint 2007 XML", odp: "impress8" },
};

/** LibreOffice remembers a setting that is left out, so each is given every time. */
function pdfSettings(task: Task): unknown {
  return properties({
    SelectPdfVersion: task.options.pdfa ? 2 : 0,
    ExportBookmarks: true,
    ExportFormFields: true,
    ExportLinksRelativeFsys: true,
    ExportNotes: false,
    ExportNotesPages: false,
    ExportHiddenSlides: false,
    UseTransitionEffects: false,
    UseTaggedPDF: false,
    IsSkipEmptyPages: true,
    ReduceImageResolution: false,
    UseLosslessCompression: false,
    Quality: 92,
  });
}

/** Saves in any format but csv and html, honouring the task's preset and `preserveMetadata`. */
export async function saveDocument(
  kit: Kit,
  task: Task,
  open: OpenDocument,
  format: FormatId,
  destination: string,
): Promise<void> {
  task.signal.throwIfAborted();
  const FilterName = EXPORT_FILTERS[open.kind][format];
  if (!FilterName) throw new ConvertdError("unsupported_input", `This document cannot be saved as ${format}.`);
  if (format === "txt" || format === "epub") await acceptChanges(task, open);
  await checkContent(task, open, format);
  if (format === "txt") return savePlainText(kit, task, open, destination);

  const filter = { FilterName, DocumentBaseURL: shownUrl(task) };
  if (!task.preserveMetadata) await clearProperties(open, format === "epub");
  if (format === "pdf") return storeAs(open, { ...filter, FilterData: pdfSettings(task) }, destination);
  if (task.preserveMetadata || format === "epub") return storeAs(open, filter, destination);

  const signed = join(task.workDir, `with-authors.${format}`);
  await storeAs(open, filter, signed);
  await kit.runStep("removeAuthors", task, { input: signed, output: destination }, { rtf: format === "rtf" });
  rmSync(signed);
}
