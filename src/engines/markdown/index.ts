import { type Engine, preparing } from "../../catalog/engine";
import { FILL_TEMPLATE, type MARKDOWN_OPERATIONS, RENDER_MARKDOWN } from "../../catalog/operations/markdown";
import type { EngineContext, WarmSettings } from "../../system/engine-context";
import { callerOf, ownWorkers } from "../../system/own-workers";
import type { MarkdownFunctions } from "./worker";

/** Turns Markdown into a page for Chromium or for LibreOffice. */
export function createMarkdownEngine(
  context: EngineContext,
  settings: WarmSettings,
): Engine<typeof MARKDOWN_OPERATIONS> {
  const workers = ownWorkers("markdown", context, settings);
  const inSandbox = callerOf<MarkdownFunctions>(workers);
  return {
    operations: {
      "markdown.render": preparing(RENDER_MARKDOWN, (task) =>
        inSandbox(
          "renderMarkdown",
          task,
          { input: task.input, output: task.output },
          {
            encoding: task.options.encoding,
            forOffice: task.options.for_office,
          },
        ),
      ),
      "markdown.fill_template": preparing(FILL_TEMPLATE, (task) =>
        inSandbox(
          "fillTemplate",
          task,
          { input: [task.input, ...task.assets.map(({ path }) => path)], output: task.output },
          { encoding: task.options.encoding, assetNames: task.assets.map(({ name }) => name) },
        ),
      ),
    },
    installed: async () => [],
    close: () => workers.close(),
  };
}
