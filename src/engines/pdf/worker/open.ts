import { join } from "node:path";
import { ConvertdError } from "../../../core/errors";
import type { Facts } from "../../../core/facts";
import { MB } from "../../../core/units";
import type { WorkerJob } from "../../../system/own-workers";
import { runProgram } from "../../../system/worker-programs";
import { type CatalogFindings, readCatalog } from "./catalog";
import { damaged, qpdf, succeeded, tryQpdf } from "./qpdf";

/** What was found in an upload. One that was encrypted or repaired has a copy, which is the file to work on. */
export type Checked = CatalogFindings & {
  pageCount: number;
  encrypted: boolean;
  neededPassword: boolean;
  repaired: boolean;
};

type Survey = { pageCount: number; declaredCount: number; encrypted: boolean; complaints: string };

const REPAIRED = /file is damaged|attempting to recover|reconstruct/i;
const CONTENT_LOST = /error decoding stream|while decoding|not found in file after|unable to recover|unexpected EOF/i;

/** qpdf and poppler would rebuild what is left of a cut-off file, or read an earlier revision, and call it done. */
async function refuseCutOff(path: string): Promise<void> {
  const file = Bun.file(path);
  const text = async (part: Blob): Promise<string> => Buffer.from(await part.arrayBuffer()).toString("latin1");
  if (!(await text(file.slice(0, 1024))).includes("%PDF-")) {
    throw new ConvertdError("corrupt_input", file.size === 0 ? "The file is empty." : "The file is not a PDF.");
  }
  const tail = await text(file.slice(Math.max(0, file.size - MB)));
  const end = Math.max(tail.lastIndexOf("startxref"), tail.lastIndexOf("%%EOF"));
  if (end < 0 || /\d\s\d{1,5}\sobj\b/.test(tail.slice(end))) {
    throw new ConvertdError("corrupt_input", "The PDF is cut off: its end is missing. Download or save it again.");
  }
}

/** Undefined when the password does not open the file. */
async function survey(inputFile: string, password?: string): Promise<Survey | undefined> {
  const found = { pageCount: 0, declaredCount: 0, encrypted: true };
  const result = await tryQpdf({ inputFile, password, showNpages: "", showEncryption: "", showPages: "" }, (line) => {
    if (/^page \d+: /.test(line)) found.pageCount++;
    else if (/^\d+$/.test(line)) found.declaredCount = Number(line);
    else if (line === "File is not encrypted") found.encrypted = false;
  });
  if (result.stderr.includes("invalid password") || (found.encrypted && result.code === 0 && !found.pageCount)) return;
  if (result.stderr.includes("unsupported encryption")) {
    throw new ConvertdError("unsupported_input", "The PDF is locked with a certificate or DRM, not with a password.");
  }
  if (!succeeded(result)) throw damaged(result.stderr);
  return { ...found, complaints: result.stderr };
}

async function surveyLocked(path: string, password: string | undefined): Promise<Survey> {
  if (password === undefined) {
    throw new ConvertdError("password_required", "The PDF is locked. Send its password as input_password.");
  }
  const found = await survey(path, password);
  if (!found) throw new ConvertdError("wrong_password", "input_password does not open the PDF.");
  return found;
}

/** Checks an upload. If it is encrypted or damaged, a whole and decrypted copy is written as opened.pdf. */
export async function checkUpload(job: WorkerJob, given: { password?: string }): Promise<Checked> {
  await refuseCutOff(job.input);
  const unlocked = await survey(job.input);
  const password = unlocked ? undefined : given.password;
  const { pageCount, declaredCount, encrypted, complaints } = unlocked ?? (await surveyLocked(job.input, password));
  const repaired = REPAIRED.test(complaints);
  if (CONTENT_LOST.test(complaints) || (complaints && pageCount < declaredCount)) throw damaged(complaints);
  if (pageCount === 0) throw new ConvertdError("nothing_to_convert", "The PDF has no pages.");

  const opened = encrypted || repaired ? join(job.outputFolder, "opened.pdf") : job.input;
  if (opened !== job.input) {
    const { stderr } = await qpdf({
      inputFile: job.input,
      password,
      outputFile: opened,
      decrypt: "",
      newlineBeforeEndstream: "",
      // Only decoding the streams shows whether the damage reached them.
      ...(repaired && { recompressFlate: "" }),
    });
    if (CONTENT_LOST.test(stderr)) throw damaged(stderr);
  }
  const findings = await readCatalog(opened, job.folder, pageCount);
  return { ...findings, pageCount, encrypted, neededPassword: !unlocked, repaired };
}

/** Rewrites an open PDF so that our own reader takes it: with a sound table, and no rare filter on its content. */
export async function normalizePdf(job: Pick<WorkerJob, "input" | "output">, _args: null): Promise<void> {
  const { stderr } = await qpdf({
    inputFile: job.input,
    outputFile: job.output,
    decodeLevel: "specialized",
    newlineBeforeEndstream: "",
  });
  if (CONTENT_LOST.test(stderr)) throw damaged(stderr);
}

export async function countPages(job: WorkerJob, _args: null): Promise<number> {
  let count = 0;
  await qpdf({ inputFile: job.input, showNpages: "" }, (line) => {
    count = Number(line);
  });
  return count;
}

/** Stops at the first word, so that a long document is not read to its end. */
async function hasText(path: string): Promise<boolean> {
  const found = new Error("The PDF has text.");
  function onLine(line: string): void {
    if (/\S/.test(line)) throw found;
  }
  try {
    await runProgram(["pdftotext", "-enc", "UTF-8", path, "-"], { onLine });
    return false;
  } catch (error) {
    if (error === found) return true;
    throw error;
  }
}

export async function readFacts(job: WorkerJob, _args: null): Promise<Facts> {
  await refuseCutOff(job.input);
  try {
    const found = await survey(job.input);
    if (!found) return { encrypted: true };
    return { pages: found.pageCount, encrypted: found.encrypted, has_text: await hasText(job.input) };
  } catch (error) {
    const hasCertificateLock = error instanceof ConvertdError && error.code === "unsupported_input";
    if (hasCertificateLock) return { encrypted: true };
    throw error;
  }
}
