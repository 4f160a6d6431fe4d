import type { Engine } from "../../catalog/engine";
import type { LIBREOFFICE_OPERATIONS } from "../../catalog/operations/libreoffice";
import { withDefaults } from "../../catalog/options/accept";
import { PRINTING_OPTIONS } from "../../catalog/options/office";
import type { OptionsOf } from "../../catalog/options/spec";
import type { EngineContext, WarmSettings } from "../../system/engine-context";
import type { Fonts } from "../../system/fonts";
import { callerOf, ownWorkers } from "../../system/own-workers";
import type { Office } from "./document";
import { exportDocument } from "./export";
import { readDocumentFacts } from "./facts";
import { createOfficePool, installedParts, isAtLeast } from "./pool";

/** A page that becomes a picture needs none of a PDF's extras. */
const ONE_PLAIN_PAGE = {
  ...(withDefaults(PRINTING_OPTIONS, {}) as OptionsOf<typeof PRINTING_OPTIONS>),
  to: "pdf",
  onePage: true,
  bookmarks: false,
} as const;

/** Loads, fixes up and saves office documents. Start reading at export.ts. The code in worker/ runs in the sandbox. */
export function createLibreOfficeEngine(
  context: EngineContext,
  settings: WarmSettings & { max_megapixels: number },
  fonts: Fonts,
): Engine<typeof LIBREOFFICE_OPERATIONS> {
  const workers = ownWorkers("document", context, settings, fonts);
  const office: Office = {
    pool: createOfficePool(context, settings, fonts),
    inSandbox: callerOf(workers),
    maxMegapixels: settings.max_megapixels,
    makesFieldsOfControls: isAtLeast(7, 5),
    hasMath: installedParts().includes("libreoffice-math"),
  };
  return {
    operations: {
      "libreoffice.export": ([file], options, run) => exportDocument(office, file, options, run),
      "libreoffice.export_page": ([file], options, run) =>
        exportDocument(office, file, { ...ONE_PLAIN_PAGE, ...options }, run),
    },
    readFacts: (file, run) => readDocumentFacts(office, file, run),
    installed: async () => installedParts(),
    close: async () => void (await Promise.all([office.pool.close(), workers.close()])),
  };
}
