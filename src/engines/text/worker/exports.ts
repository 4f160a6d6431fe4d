import { ConvertdError } from "../../../core/errors";
import { readMarkup, readMhtml } from "../../../readers/page";
import { isWholeXml } from "../../../readers/xml";
import type { WorkerJob } from "../../../system/own-workers";

// The formats that programs export under the name of a Word or Excel file.

type Settings = { encoding?: string };

/** The page starts with a byte order mark, which outranks both its own charset and the request's in the next stage. */
export async function unpackMhtml(job: WorkerJob, { encoding }: Settings): Promise<void> {
  await Bun.write(job.output, `\ufeff${await readMhtml(job, encoding)}`);
}

/** LibreOffice refuses white space before the declaration, and reads a cut-off workbook as if it were whole. */
export async function prepareOfficeXml(job: WorkerJob, { encoding }: Settings): Promise<void> {
  const content = (await readMarkup(job.input, encoding)).trim().replace(/^<\?xml\s[^>]*>/, "");
  const xml = Buffer.from(`<?xml version="1.0" encoding="UTF-8"?>${content}`);
  if (!(await isWholeXml([xml]))) throw new ConvertdError("corrupt_input", "This file's XML is damaged or cut off.");
  await Bun.write(job.output, xml);
}
