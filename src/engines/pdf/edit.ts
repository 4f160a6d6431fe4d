import { readFile, writeFile } from "node:fs/promises";
import type { WorkerJob } from "../../system/own-workers";
import { dropPages } from "./drop-pages";
import { stripMetadata } from "./metadata";
import { readObjects } from "./objects";

export type Edits = { keep?: number[]; strip: boolean; pdfaClaim?: string };

export type Findings = { signed: boolean; hasPhotos: boolean };

/** Reads qpdf's JSON of a file's objects, and writes the changes to make to them. */
export async function editPdf(job: WorkerJob, { keep, strip, pdfaClaim }: Edits): Promise<Findings> {
  const objects = readObjects(await readFile(job.input));
  let [signed, hasPhotos] = [false, false];
  objects.eachDict((dict) => {
    signed ||= "/ByteRange" in dict && "/Contents" in dict;
    hasPhotos ||= [objects.resolve(dict["/Filter"])].flat().includes("/DCTDecode");
  });
  if (keep) dropPages(objects, keep);
  if (strip) stripMetadata(objects, pdfaClaim);
  await writeFile(job.output, objects.changes());
  return { signed, hasPhotos };
}
