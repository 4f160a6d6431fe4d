import type { Engine } from "../../catalog/engine";
import { OLDEST_QPDF, type PDF_OPERATIONS, PDF_PROGRAMS } from "../../catalog/operations/pdf";
import type { PDF_EDITS } from "../../catalog/operations/pdf-edits";
import type { EngineContext, WarmSettings } from "../../system/engine-context";
import type { Fonts } from "../../system/fonts";
import { callerOf, ownWorkers } from "../../system/own-workers";
import { findProgram } from "../../system/platform";
import { run as runProgram } from "../../system/run";
import { appendAttachments, embedAttachments, merge, split } from "./assemble";
import { compress } from "./compress";
import { type PdfEngineContext, runOnPdf } from "./context";
import { readBookmarks, readMetadata } from "./describe";
import { editRuns } from "./edit";
import { installedOcr } from "./ocr/installed";
import { extractText, renderPage, renderPages } from "./render";
import { prepare, rewrite } from "./rewrite";

/** Too old a qpdf counts as missing, since it would fail on every file as if that were damaged. */
async function installedPrograms({ launcher }: EngineContext): Promise<string[]> {
  const found = PDF_PROGRAMS.map(({ id }) => id).filter((name) => findProgram(name));
  const answer = await runProgram(launcher, { command: ["qpdf", "--version"] }).catch(() => undefined);
  const major = Number(/version (\d+)/.exec(answer?.stdout ?? "")?.[1]);
  return major < OLDEST_QPDF ? found.filter((name) => name !== "qpdf") : found;
}

export function createPdfEngine(
  context: EngineContext,
  settings: WarmSettings & { max_megapixels: number },
  fonts: Fonts,
): Engine<[...typeof PDF_OPERATIONS, ...typeof PDF_EDITS]> {
  const pool = ownWorkers("pdf", context, settings, fonts);
  const engine: PdfEngineContext = { ...context, inSandbox: callerOf(pool), maxMegapixels: settings.max_megapixels };
  return {
    operations: {
      "pdf.rewrite": runOnPdf(engine, rewrite),
      ...editRuns(engine),
      "pdf.compress": runOnPdf(engine, compress),
      "pdf.merge": (files, options, run) => merge(files, options, { ...engine, ...run }),
      "pdf.attach_source": (files, _, run) => embedAttachments(files, { ...engine, ...run }),
      "pdf.embed_attachments": (files, _, run) => embedAttachments(files, { ...engine, ...run }),
      "pdf.append_attachments": (files, _, run) => appendAttachments(files, { ...engine, ...run }),
      "pdf.split": runOnPdf(engine, split),
      "pdf.prepare": runOnPdf(engine, prepare),
      "pdf.read_metadata": runOnPdf(engine, readMetadata),
      "pdf.read_bookmarks": runOnPdf(engine, readBookmarks),
      "pdf.text": runOnPdf(engine, extractText),
      "pdf.render_page": runOnPdf(engine, renderPage),
      "pdf.render_pages": runOnPdf(engine, renderPages),
    },
    readFacts: (file, run) => engine.inSandbox("readFacts", run, { input: file.path }, null),
    installed: async () => (await Promise.all([installedPrograms(context), installedOcr(context.launcher)])).flat(),
    close: pool.close,
  };
}
