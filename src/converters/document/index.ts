import { join } from "node:path";
import type { FormatId } from "../../catalog/formats";
import { PLAIN_TEXT_SOURCES, SHEET_SOURCES } from "../../catalog/routes/document";
import type { Converter, Task } from "../../catalog/task";
import type { ConverterContext, WarmSettings } from "../context";
import { openFonts } from "./fonts";
import { bodyCharacters } from "./glyphs/body";
import { installedEngines } from "./installed";
import type { Kit } from "./kit";
import { type Loadable, withDocument } from "./office/open";
import { createOfficePool } from "./office/pool";
import { saveDocument } from "./office/save";
import { officeSource } from "./office/sources";
import { convertPdf, unlockedPdf } from "./pdf";
import { convertSheet } from "./sheet";
import { createStepRunner } from "./steps";
import { saveHtml, textSource } from "./text";

export type DocumentSettings = WarmSettings & { font_dir: string; max_megapixels: number };

async function loadable(kit: Kit, task: Task): Promise<Loadable> {
  if (task.source !== "pdf") return (PLAIN_TEXT_SOURCES.includes(task.source) ? textSource : officeSource)(kit, task);
  const path = await unlockedPdf(kit, task);
  task.warn("layout_approximate", "A PDF holds placed text, not paragraphs, so the layout is only approximate.");
  return { path, extension: "pdf", kind: "text", filter: "writer_pdf_import" };
}

/** For a text document saved as PDF, returns the distinct characters of its body. */
async function throughOffice(kit: Kit, task: Task, format: FormatId, destination: string): Promise<string> {
  if (SHEET_SOURCES.includes(task.source)) return convertSheet(kit, task, format, destination).then(() => "");
  return withDocument(kit, task, await loadable(kit, task), async (open) => {
    if (format === "html") await saveHtml(kit, task, open, destination);
    else await saveDocument(kit, task, open, format, destination);
    if (format !== "pdf" || open.kind !== "text") return "";
    return bodyCharacters(open);
  });
}

async function convertDocument(kit: Kit, task: Task): Promise<void> {
  if (task.source === "pdf" && task.target !== "docx") return convertPdf(kit, task, task.input);
  if (task.target !== "pdf" && task.target !== "zip")
    return void (await throughOffice(kit, task, task.target, task.output));
  const rendered = join(task.workDir, "rendered.pdf");
  const alsoHolds = await throughOffice(kit, task, "pdf", rendered);
  await kit.runStep("warnOfMissingGlyphs", task, { input: rendered }, { alsoHolds });
  return convertPdf(kit, task, rendered);
}

export function createDocumentConverter(context: ConverterContext, settings: DocumentSettings): Converter {
  const fonts = openFonts(context, settings.font_dir);
  const office = createOfficePool(context, settings, fonts);
  const steps = createStepRunner(context, settings, fonts);
  const kit: Kit = { ...context, office, fonts, runStep: steps.runStep, maxMegapixels: settings.max_megapixels };
  return {
    engines: async () => installedEngines(),
    convert: (task) => convertDocument(kit, task),
    close: async () => void (await Promise.all([office.close(), steps.close()])),
  };
}
