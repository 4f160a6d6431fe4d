import { createCatalog } from "../catalog/catalog";
import type { AnyEngine, Run } from "../catalog/engine";
import { FORMATS, type FormatId, type FormatKind } from "../catalog/formats";
import { isSubtitles } from "../catalog/formats/subtitles";
import type { Config } from "../config/schema";
import type { Family } from "../core/families";
import type { OptionValues } from "../core/records";
import { createArchiveEngine } from "../engines/archive";
import { createChromiumEngine } from "../engines/chromium";
import { createExtractEngine } from "../engines/extract";
import { createFfmpegEngine } from "../engines/ffmpeg";
import { createLibreOfficeEngine } from "../engines/libreoffice";
import { createMailEngine } from "../engines/mail";
import { createMarkdownEngine } from "../engines/markdown";
import { createPdfEngine } from "../engines/pdf";
import { createSharpEngine } from "../engines/sharp";
import { createTablesEngine } from "../engines/tables";
import { createTextEngine } from "../engines/text";
import type { EngineContext } from "../system/engine-context";
import { openFonts } from "../system/fonts";
import { measureMachine } from "../system/machine";
import { limitedTo, type Sandbox } from "../system/sandbox";
import type { Scratch } from "../system/scratch";
import type { Engines } from "../worker/context";
import { type Slots, slotsOf } from "../worker/slots";

export type OpenEngines = Engines & {
  /** The ids of the requirements that are installed. */
  installed: string[];
  /** How many of a family's jobs may run at once. */
  slots(family: Family): Slots;
  close(): Promise<void>;
};

/** No engine starts a process until it is given work. */
function createEngines({ workers }: Pick<Config, "workers">, contextOf: (family: Family) => EngineContext) {
  const document = contextOf("document");
  const fonts = openFonts(document, workers.document.font_dir);
  const fontsForPictures = openFonts(document, workers.document.font_dir, { colour: true });
  return {
    sharp: createSharpEngine(contextOf("image"), workers.image, fontsForPictures),
    ffmpeg: createFfmpegEngine({ audio: contextOf("audio"), video: contextOf("video"), document }, fonts),
    libreoffice: createLibreOfficeEngine(document, workers.document, fonts),
    chromium: createChromiumEngine(document, workers.document, fonts),
    markdown: createMarkdownEngine(document, workers.document),
    extract: createExtractEngine(document, workers.document),
    tables: createTablesEngine(document, workers.document),
    text: createTextEngine(document, workers.document, fonts),
    mail: createMailEngine(document, workers.document),
    pdf: createPdfEngine(document, workers.document, fonts),
    archive: createArchiveEngine(contextOf("archive"), workers.archive),
  } satisfies Record<string, AnyEngine>;
}

type EngineName = keyof ReturnType<typeof createEngines>;

const FACTS_ENGINE: Record<FormatKind, EngineName> = {
  image: "sharp",
  audio: "ffmpeg",
  video: "ffmpeg",
  text: "libreoffice",
  sheet: "libreoffice",
  slides: "libreoffice",
  data: "tables",
  drawing: "libreoffice",
  pdf: "pdf",
  archive: "archive",
};

/** Formats of plain text are read by the engine that prepares them for LibreOffice. */
function factsEngineOf(format: FormatId): EngineName {
  if (format === "eml" || format === "msg") return "mail";
  if (format === "epub" || isSubtitles(format)) return "text";
  const { kind, signature } = FORMATS[format];
  if (signature.by === "text") return kind === "sheet" ? "tables" : "text";
  return FACTS_ENGINE[kind];
}

/** Builds every engine under its family's limits, and asks each what is installed. */
export async function openEngines(
  config: Pick<Config, "workers" | "fetch">,
  sandbox: Sandbox,
  scratch: Scratch,
): Promise<OpenEngines> {
  const { workers } = config;
  const machine = measureMachine();
  let running = 0;
  const threads = (): number => Math.ceil(machine.cores / Math.max(1, running));
  const byName = createEngines(config, (family) => {
    const memoryMb = Math.min(workers[family].memory_mb, Math.floor(machine.memoryMb * 0.8));
    const launcher = limitedTo(sandbox, { memoryMb, fileSizeMb: workers[family].max_output_mb });
    const { slots, quickSlots } = slotsOf(family, machine, workers[family]);
    return { launcher, scratch, threads, placesWithQuickRoom: quickSlots > 0 ? slots + quickSlots : undefined };
  });
  const engines: AnyEngine[] = Object.values(byName);
  const operations = new Map(engines.flatMap((engine) => Object.entries(engine.operations)));
  const installed = (await Promise.all(engines.map((engine) => engine.installed()))).flat();

  return {
    installed,
    catalog: createCatalog(installed),
    slots: (family) => slotsOf(family, machine, workers[family]),
    timeoutSeconds: (family) => workers[family].timeout_seconds,
    maxUnpackedMb: workers.archive.max_unpacked_mb,
    fetchSettings: config.fetch,

    async run({ operation, options }, inputs, context) {
      // The catalog has validated the options against the declaration that the engine's types come from.
      const run = operations.get(operation.id) as Run<OptionValues> | undefined;
      if (!run) throw new Error(`No engine runs ${operation.id}.`);
      running++;
      try {
        return await run(inputs, options, context);
      } finally {
        running--;
      }
    },

    async readFacts(file, context) {
      const engine: AnyEngine | undefined = file.format && byName[factsEngineOf(file.format)];
      return (await engine?.readFacts?.(file, context)) ?? {};
    },

    close: async () => void (await Promise.all(engines.map((engine) => engine.close()))),
  };
}
