import type { WorkerJob } from "../../../system/own-workers";
import { qpdf } from "./qpdf";

/** The names must differ, because a PDF looks an attachment up by its name. */
export type Attached = { name: string; mime: string };

/** The first input is the PDF, and the others are the files that `attached` describes. */
export async function attachFiles(job: WorkerJob, attached: Attached[]): Promise<void> {
  await qpdf({
    inputFile: job.input,
    outputFile: job.output,
    addAttachment: attached.map(({ name, mime }, at) => ({
      file: job.inputs[at + 1],
      key: name,
      filename: name,
      mimetype: mime,
    })),
  });
}
