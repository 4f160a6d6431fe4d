import { readFileSync, writeFileSync } from "node:fs";
import type { WorkerJob } from "../../../system/own-workers";

/**
 * LibreOffice's RTF reader opens the file that an INCLUDEPICTURE field names, whatever the profile says. It finds the
 * field by its raw bytes, so the same word with one letter escaped leaves it showing the picture stored in the field.
 */
export async function unlinkRtfPictures(job: WorkerJob, _args: null): Promise<null> {
  const rtf = readFileSync(job.input, "latin1");
  writeFileSync(job.output, rtf.replaceAll("INCLUDEPICTURE", "\\'49NCLUDEPICTURE"), "latin1");
  return null;
}
