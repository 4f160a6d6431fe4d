import { type Engine, oneToOne } from "../../catalog/engine";
import * as declared from "../../catalog/operations/pdf";
import type { EngineContext, WarmSettings } from "../../system/engine-context";
import type { Fonts } from "../../system/fonts";
import { callerOf, ownWorkers } from "../../system/own-workers";
import { findProgram } from "../../system/platform";
import { convertPdf, preparePdf } from "./convert";
import type { Kit } from "./kit";

export function createPdfEngine(
  context: EngineContext,
  settings: WarmSettings & { max_megapixels: number },
  fonts: Fonts,
): Engine<typeof declared.PDF_OPERATIONS> {
  const pool = ownWorkers("pdf", context, settings, fonts);
  const kit: Kit = { ...context, runStep: callerOf(pool), maxMegapixels: settings.max_megapixels };
  return {
    operations: {
      "pdf.rewrite": oneToOne(declared.REWRITE_PDF, (task) => convertPdf(kit, task)),
      "pdf.prepare": oneToOne(declared.PREPARE_PDF, (task) => preparePdf(kit, task)),
      "pdf.text": oneToOne(declared.EXTRACT_PDF_TEXT, (task) => convertPdf(kit, task)),
      "pdf.render_page": oneToOne(declared.RENDER_PAGE, (task) => convertPdf(kit, task)),
      "pdf.render_pages": oneToOne(declared.RENDER_PAGES, (task) => convertPdf(kit, task)),
    },
    installed: async () => declared.PDF_PROGRAMS.map(({ id }) => id).filter((name) => findProgram(name)),
    close: pool.close,
  };
}
