import { parse } from "node:path";
import { type Engine, preparing, taskFor } from "../../catalog/engine";
import {
  PREPARE_OFFICE_XML,
  PREPARE_PAGE,
  PREPARE_PLAIN_TEXT,
  type TEXT_OPERATIONS,
  UNPACK_EPUB,
  UNPACK_MHTML,
} from "../../catalog/operations/text";
import type { EngineContext, WarmSettings } from "../../system/engine-context";
import type { Fonts } from "../../system/fonts";
import { callerOf, ownWorkers } from "../../system/own-workers";
import type { TextFunctions } from "./worker";

const WITHOUT_BROWSER =
  "LibreOffice laid this page out, and follows little of CSS. It does so where chromium-headless-shell is not installed.";

/** More than a page holds. */
const CHARACTERS_OF_PREVIEW = 20_000;
/** The first may be an empty wrapper. */
const CHAPTERS_OF_PREVIEW = 3;

/** Prepares plain text and HTML for LibreOffice, and finishes the HTML that it writes. */
export function createTextEngine(
  context: EngineContext,
  settings: WarmSettings & { max_megapixels: number },
  fonts: Fonts,
): Engine<typeof TEXT_OPERATIONS> {
  // The fonts are for text in a page's SVG drawings.
  const workers = ownWorkers("text", context, settings, fonts);
  const inSandbox = callerOf<TextFunctions>(workers);
  return {
    operations: {
      "text.prepare_plain": preparing(PREPARE_PLAIN_TEXT, (task) =>
        inSandbox(
          "preparePlainText",
          task,
          { input: task.input, output: task.output },
          { ...task.options, enoughCharacters: task.isPreview ? CHARACTERS_OF_PREVIEW : undefined },
        ),
      ),

      "text.prepare_page": preparing(PREPARE_PAGE, (task) => {
        if (task.options.replaces_browser) task.warn("layout_approximate", WITHOUT_BROWSER);
        const page = {
          encoding: task.options.encoding,
          allowBlank: task.options.allow_blank,
          maxMegapixels: settings.max_megapixels,
          fileNames: [task.inputName, ...task.assets.map(({ name }) => name)],
        };
        const input = [task.input, ...task.assets.map(({ path }) => path)];
        return inSandbox("preparePage", task, { input, output: task.output }, page);
      }),

      "text.unpack_mhtml": preparing(UNPACK_MHTML, (task) =>
        inSandbox("unpackMhtml", task, { input: task.input, output: task.output }, task.options),
      ),

      "text.unpack_epub": preparing(UNPACK_EPUB, (task) =>
        inSandbox(
          "unpackEpub",
          task,
          { input: task.input, output: task.output },
          { ...task.options, mostChapters: task.isPreview ? CHAPTERS_OF_PREVIEW : undefined },
        ),
      ),

      "text.prepare_office_xml": preparing(PREPARE_OFFICE_XML, (task) =>
        inSandbox("prepareOfficeXml", task, { input: task.input, output: task.output }, task.options),
      ),

      async "text.embed_page"(inputs, options, run) {
        const task = taskFor(inputs[0], "html", options, run);
        const files = { input: inputs.map(({ path }) => path), output: task.output };
        await inSandbox("standaloneHtml", task, files, {
          preserveMetadata: task.preserveMetadata,
          title: parse(task.inputName).name,
          fromWorkbook: options.from_workbook,
          pictureNames: inputs.slice(1).map(({ name }) => name),
        });
        return [{ path: task.output, format: "html" }];
      },
    },
    async readFacts({ path: input, format }, run) {
      if (format === "epub") return inSandbox("readEpubFacts", run, { input }, null);
      return { has_text: await inSandbox("hasText", run, { input }, { isHtml: format === "html" }), encrypted: false };
    },
    installed: async () => [],
    close: () => workers.close(),
  };
}
