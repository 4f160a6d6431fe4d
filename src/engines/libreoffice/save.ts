import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { ProducedFile } from "../../catalog/engine";
import { FORMATS, splitExtension } from "../../catalog/formats";
import { USUAL_IMAGE_QUALITY } from "../../catalog/options/office";
import { type ExportTask, type Office, type OpenDocument, storeAs } from "./document";
import { exportFilter } from "./formats";
import { indexed, properties } from "./uno";

/** LibreOffice remembers a setting that is left out, so each is given every time. */
function pdfSettings({ options }: ExportTask, page: number | undefined): unknown {
  return properties({
    SelectPdfVersion: options.pdfa ? 2 : 0,
    ...(page && { PageRange: `${page}` }),
    ExportBookmarks: options.bookmarks,
    ExportBookmarksToPDFDestination: options.named_destinations,
    ExportFormFields: options.form_fields,
    AllowDuplicateFieldNames: options.shared_field_names,
    ExportLinksRelativeFsys: options.relative_links,
    ConvertOOoTargetToPDFTarget: options.links_to_pdf,
    // LibreOffice 7.4 cannot print comments in the margin, so a later stage does that with the sticky notes.
    ExportNotes: options.comments || options.margin_comments,
    ExportNotesPages: options.notes || options.only_notes,
    ExportOnlyNotesPages: options.only_notes,
    ExportHiddenSlides: options.hidden_slides,
    ExportPlaceholders: options.placeholders ?? false,
    UseTransitionEffects: options.transitions,
    UseTaggedPDF: options.tagged || options.pdfua,
    PDFUACompliance: options.pdfua,
    IsSkipEmptyPages: options.skip_empty_pages,
    ReduceImageResolution: options.max_image_dpi !== undefined,
    MaxImageResolution: options.max_image_dpi ?? 300,
    UseLosslessCompression: options.lossless_images,
    Quality: options.image_quality ?? USUAL_IMAGE_QUALITY,
  });
}

/** LibreOffice writes a note's mark and leaves its text out. */
async function notesOf({ uno, document }: OpenDocument): Promise<string[]> {
  const notes: string[] = [];
  for (const kind of ["Footnotes", "Endnotes"]) {
    for await (const note of indexed(uno, await uno.get(document, kind))) {
      const mark = await uno.call<string>(await uno.call(note, "getAnchor"), "getString");
      notes.push(`[${mark}] ${(await uno.call<string>(note, "getString")).trim()}`);
    }
  }
  return notes;
}

async function savePlainText(office: Office, task: ExportTask, open: OpenDocument, FilterName: string): Promise<void> {
  const input = join(task.workDir, "exported.txt");
  await storeAs(open, { FilterName, FilterOptions: FORMATS.txt.office.filterOptions }, input);
  await office.inSandbox("finishPlainText", task, { input, output: task.output }, { notes: await notesOf(open) });
}

async function saveWithoutAuthors(
  office: Office,
  task: ExportTask,
  open: OpenDocument,
  settings: Record<string, unknown>,
): Promise<void> {
  const input = join(task.workDir, `with-authors.${task.target}`);
  await storeAs(open, settings, input);
  await office.inSandbox("removeAuthors", task, { input, output: task.output }, { rtf: task.target === "rtf" });
  rmSync(input);
}

/** Writes `task.output`. With `page`, a PDF holds only that one. */
export function saveDocument(office: Office, task: ExportTask, open: OpenDocument, page?: number): Promise<void> {
  const FilterName = exportFilter(open.kind, task.target);
  const withBase = { FilterName, DocumentBaseURL: open.shownUrl };
  switch (task.options.to) {
    case "txt":
      return savePlainText(office, task, open, FilterName);
    case "html":
      return storeAs(
        open,
        { FilterName, FilterOptions: open.kind === "text" ? "EmbedImages" : undefined },
        task.output,
      );
    case "fods":
      return storeAs(open, { FilterName }, task.output);
    case "pdf":
      return storeAs(open, { ...withBase, FilterData: pdfSettings(task, page) }, task.output);
    case "epub":
      return storeAs(open, withBase, task.output);
    default:
      return task.preserveMetadata
        ? storeAs(open, withBase, task.output)
        : saveWithoutAuthors(office, task, open, withBase);
  }
}

/** Calc's pictures, and Writer's charts, are written beside an HTML page whatever the filter is told. */
export function takePictures(task: ExportTask, { worker }: OpenDocument): ProducedFile[] {
  const names = readdirSync(worker.outbox).filter((name) => /\.(png|jpe?g|gif|svg)$/.test(name));
  return names.map((name, position) => {
    const { format } = splitExtension(name);
    const path = join(task.workDir, `picture-${position}.${format}`);
    worker.take(name, path);
    return { path, format, name };
  });
}
