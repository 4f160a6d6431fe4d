import { join } from "node:path";
import { type Engine, type LocalFile, type ProducedFile, type RunContext, taskFor } from "../../catalog/engine";
import type { EXTRACT_OPERATIONS } from "../../catalog/operations/extract";
import type { EngineContext, WarmSettings } from "../../system/engine-context";
import { callerOf, ownWorkers } from "../../system/own-workers";
import type { ExtractFunctions } from "./worker";

type Options = { to: "md" | "txt"; images: boolean; encoding?: string };

/** Writes a document's content as Markdown or plain text. Start reading at worker/index.ts. */
export function createExtractEngine(context: EngineContext, settings: WarmSettings): Engine<typeof EXTRACT_OPERATIONS> {
  const workers = ownWorkers("extract", context, settings);
  const inSandbox = callerOf<ExtractFunctions>(workers);

  async function extract(
    inputs: readonly LocalFile[],
    options: Options,
    run: RunContext,
    mayDecline: boolean,
  ): Promise<ProducedFile[]> {
    const { source, target, inputName } = taskFor(inputs[0], options.to, options, run);
    // A page's style sheets and pictures may be among the assets.
    const files = source === "html" ? [...inputs, ...run.assets] : inputs;
    const outputFolder = join(run.workDir, "extracted");
    const settings = { ...options, source, mayDecline, fileNames: files.map(({ name }) => name) };
    const written = await inSandbox("extract", run, { input: files.map(({ path }) => path), outputFolder }, settings);
    if (!written) return [];
    const folder = inputName.slice(0, inputName.lastIndexOf("/") + 1);
    const pictures = written.pictures.map((name, position) => ({
      path: join(outputFolder, `picture-${position}`),
      // They are the input's own bytes, so they get the checks of an upload.
      format: undefined,
      name: folder + name,
      keepsName: true as const,
    }));
    return [{ path: join(outputFolder, `content.${target}`), format: target }, ...pictures];
  }

  return {
    operations: {
      "extract.content": (inputs, options, run) => extract(inputs, options, run, false),
      "extract.directly": (inputs, options, run) => extract(inputs, options, run, true),
    },
    installed: async () => [],
    close: () => workers.close(),
  };
}
