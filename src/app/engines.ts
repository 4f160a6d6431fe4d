import { createCatalog } from "../catalog/catalog";
import type { AnyEngine, Run } from "../catalog/engine";
import { FORMATS, type FormatId, type FormatKind } from "../catalog/formats";
import { isSubtitles } from "../catalog/formats/subtitles";
import { CHROMIUM } from "../catalog/operations/chromium";
import { withOptions } from "../catalog/plan";
import { findRoute } from "../catalog/routes";
import type { Config } from "../config/schema";
import { ENGINE_NAMES, type EngineName } from "../core/engine-names";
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
import type { WarmPool } from "../system/warm-pool";
import type { Engines } from "../worker/context";
import { slotsOf } from "../worker/slots";
import type { EnginePool, WarmableEngines } from "./warming";

export type OpenEngines = Engines &
  WarmableEngines & {
    /** The ids of the requirements that are installed. */
    installed: string[];
    close(): Promise<void>;
  };

type ContextOf = (family: Family, engine?: EngineName) => EngineContext;

/** No engine starts a process until it is given work, or is warmed. */
function createEngines({ workers }: Pick<Config, "workers">, contextOf: ContextOf): Record<EngineName, AnyEngine> {
  const document = (engine?: EngineName): EngineContext => contextOf("document", engine);
  const fonts = openFonts(document(), workers.document.font_dir);
  const fontsForPictures = openFonts(document(), workers.document.font_dir, { colour: true });
  const media = { audio: contextOf("audio", "media"), video: contextOf("video", "media"), document: document() };
  return {
    image: createSharpEngine(contextOf("image", "image"), workers.image, fontsForPictures),
    media: createFfmpegEngine(media, fonts),
    libreoffice: createLibreOfficeEngine(document("libreoffice"), workers.document, fonts),
    chromium: createChromiumEngine(document("chromium"), workers.document, fonts),
    markdown: createMarkdownEngine(document("markdown"), workers.document),
    extract: createExtractEngine(document("extract"), workers.document),
    tables: createTablesEngine(document("tables"), workers.document),
    text: createTextEngine(document("text"), workers.document, fonts),
    mail: createMailEngine(document("mail"), workers.document),
    pdf: createPdfEngine(document("pdf"), workers.document, fonts),
    archive: createArchiveEngine(contextOf("archive", "archive"), workers.archive),
  };
}

/** The workers of these engines do not start without the requirement. */
const STARTS_WITH: Partial<Record<EngineName, string>> = { libreoffice: "libreoffice-uno", chromium: CHROMIUM.id };

const FACTS_ENGINE: Record<FormatKind, EngineName> = {
  image: "image",
  audio: "media",
  video: "media",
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

/** A text most often becomes a PDF, and the engines for that depend on its format. Other kinds have one engine. */
function likelyEngines(byName: Record<EngineName, AnyEngine>, format: FormatId): EngineName[] {
  const route = FORMATS[format].kind === "text" && findRoute(format, "pdf");
  if (!route) return [factsEngineOf(format)];
  const plan = withOptions(route.plan, {});
  return ENGINE_NAMES.filter((name) => plan.some(({ operation }) => operation.id in byName[name].operations));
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
  const runningOf = new Map<Family, number>();
  function countRunning(family: Family, change: number): void {
    running += change;
    runningOf.set(family, (runningOf.get(family) ?? 0) + change);
  }
  const threads = (): number => Math.ceil(machine.cores / Math.max(1, running));
  const pools: EnginePool[] = [];
  const byName = createEngines(config, (family, engine) => {
    const memoryMb = Math.min(workers[family].memory_mb, Math.floor(machine.memoryMb * 0.8));
    const launcher = limitedTo(sandbox, { memoryMb, fileSizeMb: workers[family].max_output_mb });
    const { slots, quickSlots } = slotsOf(family, machine, workers[family]);
    const placesWithQuickRoom = quickSlots > 0 ? slots + quickSlots : undefined;
    const onPool = engine && ((pool: WarmPool): void => void pools.push({ engine, family, pool }));
    return { launcher, scratch, threads, placesWithQuickRoom, onPool };
  });
  const engines: AnyEngine[] = Object.values(byName);
  const operations = new Map(engines.flatMap((engine) => Object.entries(engine.operations)));
  const installed = (await Promise.all(engines.map((engine) => engine.installed()))).flat();
  function canStart({ engine }: EnginePool): boolean {
    const requirement = STARTS_WITH[engine];
    return !requirement || installed.includes(requirement);
  }

  return {
    installed,
    pools: pools.filter(canStart),
    enginesFor: (format) => likelyEngines(byName, format),
    catalog: createCatalog(installed),
    slots: (family) => slotsOf(family, machine, workers[family]),
    running: (family) => runningOf.get(family) ?? 0,
    timeoutSeconds: (family) => workers[family].timeout_seconds,
    maxUnpackedMb: workers.archive.max_unpacked_mb,
    fetchSettings: config.fetch,

    async run({ operation, options }, inputs, context) {
      // The catalog has validated the options against the declaration that the engine's types come from.
      const run = operations.get(operation.id) as Run<OptionValues> | undefined;
      if (!run) throw new Error(`No engine runs ${operation.id}.`);
      countRunning(operation.family, 1);
      try {
        return await run(inputs, options, context);
      } finally {
        countRunning(operation.family, -1);
      }
    },

    async readFacts(file, context) {
      const engine: AnyEngine | undefined = file.format && byName[factsEngineOf(file.format)];
      return (await engine?.readFacts?.(file, context)) ?? {};
    },

    close: async () => void (await Promise.all(engines.map((engine) => engine.close()))),
  };
}
