import { join } from "node:path";
import { type Engine, type ProducedFile, taskFor } from "../../catalog/engine";
import { withDistinctNames } from "../../catalog/file-names";
import type { MAIL_OPERATIONS } from "../../catalog/operations/mail";
import type { EngineContext, WarmSettings } from "../../system/engine-context";
import { callerOf, ownWorkers } from "../../system/own-workers";
import type { MailFunctions } from "./worker";

/** Reads eml files and Outlook messages, and shows them as web pages. */
export function createMailEngine(context: EngineContext, settings: WarmSettings): Engine<typeof MAIL_OPERATIONS> {
  const workers = ownWorkers("mail", context, settings);
  const inSandbox = callerOf<MailFunctions>(workers);
  return {
    operations: {
      async "mail.render"([file], options, run) {
        const task = taskFor(file, "html", options, run);
        const outputFolder = join(run.workDir, "parts");
        const files = { input: task.input, output: task.output, outputFolder };
        const { attachmentNames, fileCount } = await inSandbox("renderMail", run, files, {
          encoding: options.encoding,
          attachments: options.attachments,
          isScanning: await run.isScanning(),
        });
        const pathOf = (position: number): string => join(outputFolder, String(position));
        for (let position = 0; position < fileCount; position++) await run.scan(pathOf(position));

        const attachments = attachmentNames.map((name, position) => ({
          path: pathOf(position),
          format: undefined,
          name,
          isAttachment: true as const,
        }));
        const page: ProducedFile = { path: task.output, format: "html", name: task.inputName };
        return [page, ...withDistinctNames(attachments)];
      },
    },
    readFacts: (file, run) => inSandbox("mailFacts", run, { input: file.path }, {}),
    installed: async () => [],
    close: () => workers.close(),
  };
}
