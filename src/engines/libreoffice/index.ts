import { type Engine, oneToOne, type Task } from "../../catalog/engine";
import { EXPORT_DOCUMENT, type LIBREOFFICE_OPERATIONS } from "../../catalog/operations/libreoffice";
import { PLAIN_TEXT_SOURCES, SHEET_SOURCES } from "../../catalog/routes/document";
import type { EngineContext, WarmSettings } from "../../system/engine-context";
import type { Fonts } from "../../system/fonts";
import { callerOf, ownWorkers } from "../../system/own-workers";
import { bodyCharacters } from "./glyphs/body";
import { installedEngines } from "./installed";
import type { Kit } from "./kit";
import { type Loadable, withDocument } from "./office/open";
import { createOfficePool } from "./office/pool";
import { saveDocument } from "./office/save";
import { officeSource } from "./office/sources";
import { convertSheet } from "./sheet";
import { saveHtml, textSource } from "./text";

async function loadable(kit: Kit, task: Task): Promise<Loadable> {
  if (task.source !== "pdf") return (PLAIN_TEXT_SOURCES.includes(task.source) ? textSource : officeSource)(kit, task);
  task.warn("layout_approximate", "A PDF holds placed text, not paragraphs, so the layout is only approximate.");
  return { path: task.input, extension: "pdf", kind: "text", filter: "writer_pdf_import" };
}

/** For a text document saved as PDF, returns the distinct characters of its body. */
async function throughOffice(kit: Kit, task: Task): Promise<string> {
  const { target, output } = task;
  if (SHEET_SOURCES.includes(task.source)) return convertSheet(kit, task, target, output).then(() => "");
  return withDocument(kit, task, await loadable(kit, task), async (open) => {
    if (target === "html") await saveHtml(kit, task, open, output);
    else await saveDocument(kit, task, open, target, output);
    if (target !== "pdf" || open.kind !== "text") return "";
    return bodyCharacters(open);
  });
}

async function exportDocument(kit: Kit, task: Task): Promise<void> {
  const alsoHolds = await throughOffice(kit, task);
  if (task.target === "pdf") await kit.runStep("warnOfMissingGlyphs", task, { input: task.output }, { alsoHolds });
}

export function createLibreOfficeEngine(
  context: EngineContext,
  settings: WarmSettings & { max_megapixels: number },
  fonts: Fonts,
): Engine<typeof LIBREOFFICE_OPERATIONS> {
  const office = createOfficePool(context, settings, fonts);
  const workers = ownWorkers("document", context, settings, fonts);
  const kit: Kit = { ...context, office, runStep: callerOf(workers), maxMegapixels: settings.max_megapixels };
  return {
    operations: { "libreoffice.export": oneToOne(EXPORT_DOCUMENT, (task) => exportDocument(kit, task)) },
    installed: async () => installedEngines(),
    close: async () => void (await Promise.all([office.close(), workers.close()])),
  };
}
