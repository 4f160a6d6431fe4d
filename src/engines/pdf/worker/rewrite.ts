import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { MB } from "../../../core/units";
import type { EngineWarning } from "../../../core/warnings";
import type { Reporter, WorkerJob } from "../../../system/own-workers";
import { runProgram } from "../../../system/worker-programs";
import { pageRuns } from "../selection";
import { checkPageCount } from "./check-pages";
import { claimsIn, isPdfaClaim, isPdfuaClaim, PDFUA_DROPPED_WITH_PAGES } from "./claims";
import { dropPages } from "./drop-pages";
import { replaceXmp, stripMetadata } from "./metadata";
import { type Objects, readObjects } from "./objects";
import { blankPhotoTags } from "./photo-tags";
import { type QpdfJob, qpdf } from "./qpdf";
import { readXmp, type XmpProperty } from "./xmp";

export type Rewrite = {
  /** Whether the file came from outside, and so may be signed or claim PDF/A. */
  isUpload: boolean;
  stripMetadata: boolean;
  /** Of the input, if they have been counted. */
  pageCount?: number;
  /** The pages of the result. Default: all, as they are. */
  keep?: number[];
  /** Whether the claim of PDF/UA is left for a later stage to decide on. Otherwise it goes with a change of pages. */
  leavesPdfua?: boolean;
  linearize?: boolean;
  password?: string;
};

/** XMP can hold megabytes of thumbnails and editing history. */
const LONGEST_XMP = 16 * MB;

const qpdfRange = (pages: readonly number[]): string =>
  pageRuns(pages)
    .map(({ first, last }) => `${first}-${last}`)
    .join(",");

export const SIGNATURE_BROKEN: EngineWarning = {
  code: "signature_broken",
  message: "The PDF was digitally signed. The signature does not hold for the result.",
};

export function isSigned(objects: Objects): boolean {
  let signed = false;
  objects.eachDict((dict) => {
    signed ||= "/ByteRange" in dict && "/Contents" in dict;
  });
  return signed;
}

export function warnOfBrokenSignature(reporter: Pick<Reporter, "warn">): void {
  reporter.warn(SIGNATURE_BROKEN.code, SIGNATURE_BROKEN.message);
}

export async function readDocumentXmp(path: string): Promise<XmpProperty[]> {
  let xmp = "";
  function onLine(line: string): void {
    if (xmp.length < LONGEST_XMP) xmp += `${line}\n`;
  }
  await runProgram(["pdfinfo", "-meta", path], { onLine });
  return readXmp(xmp);
}

/** Every object of a PDF but the data of its streams. `changes()` gives what qpdf's updateFromJson takes. */
export async function loadObjects(inputFile: string, folder: string): Promise<Objects> {
  const outputFile = join(folder, "objects.json");
  await qpdf({ inputFile, outputFile, json: "2", jsonKey: ["pages", "qpdf"] });
  return readObjects(await readFile(outputFile));
}

/** Edits the objects, and returns the part of a qpdf job that reads the file with those edits. */
async function editObjects(job: WorkerJob, rewrite: Rewrite): Promise<QpdfJob> {
  const [found, objects] = await Promise.all([readDocumentXmp(job.input), loadObjects(job.input, job.folder)]);
  const losesPdfa = rewrite.password !== undefined && found.some(isPdfaClaim);
  const losesPdfua = rewrite.keep !== undefined && !rewrite.leavesPdfua && found.some(isPdfuaClaim);
  const xmp = found.filter((each) => !(losesPdfa && isPdfaClaim(each)) && !(losesPdfua && isPdfuaClaim(each)));
  if (losesPdfa) job.warn("pdfa_dropped", "PDF/A forbids encryption, so the result is no longer PDF/A.");
  if (losesPdfua) job.warn(PDFUA_DROPPED_WITH_PAGES.code, PDFUA_DROPPED_WITH_PAGES.message);
  if (losesPdfa || losesPdfua) replaceXmp(objects, xmp);

  let hasPhotos = false;
  objects.eachDict((dict) => {
    hasPhotos ||= [objects.resolve(dict["/Filter"])].flat().includes("/DCTDecode");
  });
  if (isSigned(objects)) warnOfBrokenSignature(job);
  if (rewrite.keep) dropPages(objects, rewrite.keep);
  if (rewrite.stripMetadata) stripMetadata(objects, claimsIn(xmp));
  const updateFromJson = join(job.folder, "changes.json");
  await writeFile(updateFromJson, objects.changes());

  if (!hasPhotos || !rewrite.stripMetadata) return { inputFile: job.input, updateFromJson };
  const blanked = join(job.folder, "blanked.pdf");
  blankPhotoTags(job.input, blanked);
  return { inputFile: blanked, updateFromJson };
}

/** Changes the document itself, where qpdf's copying of pages into a new one would lose its bookmarks and tags. */
export async function rewritePdf(job: WorkerJob, rewrite: Rewrite): Promise<void> {
  const { keep, linearize, password } = rewrite;
  await qpdf({
    ...(keep || rewrite.isUpload || password !== undefined
      ? await editObjects(job, rewrite)
      : { inputFile: job.input }),
    outputFile: job.output,
    // PDF/A requires it.
    newlineBeforeEndstream: "",
    // Pages often share one list of pictures, which would keep those of the dropped pages.
    ...(keep && { pages: [{ file: ".", range: qpdfRange(keep) }], removeUnreferencedResources: "yes" }),
    ...(linearize && { linearize: "" }),
    ...(password !== undefined && { encrypt: { userPassword: password, ownerPassword: password, "256bit": {} } }),
  });
  const expected = keep?.length ?? rewrite.pageCount;
  if (expected !== undefined) await checkPageCount(job, job.output, expected, password);
}
