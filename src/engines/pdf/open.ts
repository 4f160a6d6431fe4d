import { join } from "node:path";
import type { Task } from "../../catalog/engine";
import { ConvertdError } from "../../core/errors";
import { MB } from "../../core/units";
import type { Kit } from "./kit";
import { damaged, qpdf, succeeded, tryQpdf } from "./qpdf";

/** A file that is whole and not encrypted. */
export type OpenPdf = { path: string; pageCount: number };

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
async function survey(kit: Kit, task: Task, inputFile: string, password?: string): Promise<Survey | undefined> {
  const found = { pageCount: 0, declaredCount: 0, encrypted: true };
  const job = { inputFile, password, showNpages: "", showEncryption: "", showPages: "" };
  const result = await tryQpdf(kit, task, job, (line) => {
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

async function surveyLocked(kit: Kit, task: Task, path: string, password: string | undefined): Promise<Survey> {
  if (password === undefined) {
    throw new ConvertdError("password_required", "The PDF is locked. Send its password as input_password.");
  }
  const found = await survey(kit, task, path, password);
  if (!found) throw new ConvertdError("wrong_password", "input_password does not open the PDF.");
  return found;
}

/** Checks an upload, and decrypts or repairs it into a copy when it needs that. */
export async function openUpload(kit: Kit, task: Task, path: string): Promise<OpenPdf> {
  await refuseCutOff(path);
  const unlocked = await survey(kit, task, path);
  const password = unlocked ? undefined : task.inputPassword;
  const { pageCount, declaredCount, encrypted, complaints } =
    unlocked ?? (await surveyLocked(kit, task, path, password));
  const repaired = REPAIRED.test(complaints);
  if (CONTENT_LOST.test(complaints) || (complaints && pageCount < declaredCount)) throw damaged(complaints);
  if (pageCount === 0) throw new ConvertdError("nothing_to_convert", "The PDF has no pages.");
  if (!encrypted && !repaired) return { path, pageCount };

  const copy = join(task.workDir, "opened.pdf");
  // Only decoding the streams shows whether the damage reached them.
  const decoding = repaired ? { recompressFlate: "" } : {};
  const job = { inputFile: path, password, outputFile: copy, decrypt: "", newlineBeforeEndstream: "", ...decoding };
  const { stderr } = await qpdf(kit, task, job);
  if (CONTENT_LOST.test(stderr)) throw damaged(stderr);
  if (repaired) task.warn("input_repaired", "The PDF was damaged and has been repaired. Check the result.");
  if (encrypted) await task.scan(copy);
  if (encrypted && task.options.password === undefined && (!unlocked || task.target === "pdf")) {
    task.warn("encryption_removed", "The input was encrypted, and the result is not.");
  }
  return { path: copy, pageCount };
}

export async function openRendering(kit: Kit, task: Task, path: string): Promise<OpenPdf> {
  const { stdout } = await qpdf(kit, task, { inputFile: path, showNpages: "" });
  return { path, pageCount: Number(stdout) };
}
