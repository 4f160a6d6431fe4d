import { readFileSync } from "node:fs";
import { unzipSync } from "fflate";
import type { WorkerJob } from "../../../system/own-workers";

/** Every stream of an OLE file starts on a multiple of this. */
const STREAM_STEP = 64;
const WORD_MARK = 0xa5ec;
const WORD_ENCRYPTED = 0x100;
const [EXCEL_START, EXCEL_WRITE_PROTECT, EXCEL_PASSWORD] = [0x809, 0x86, 0x2f];

function startsLockedDoc(head: Buffer): boolean {
  return head.readUInt16LE(0) === WORD_MARK && (head.readUInt16LE(10) & WORD_ENCRYPTED) !== 0;
}

function startsLockedXls(head: Buffer): boolean {
  const next = 4 + head.readUInt16LE(2);
  if (head.readUInt16LE(0) !== EXCEL_START || next > 24) return false;
  return head.readUInt16LE(head.readUInt16LE(next) === EXCEL_WRITE_PROTECT ? next + 4 : next) === EXCEL_PASSWORD;
}

function isLockedOdf(bytes: Buffer): boolean {
  try {
    const [manifest = []] = Object.values(unzipSync(bytes, { filter: ({ name }) => name === "META-INF/manifest.xml" }));
    return Buffer.from(manifest).includes("encryption-data");
  } catch {
    return false;
  }
}

/** LibreOffice turns a locked file down just as it does a damaged one, so the bytes must tell which it is. */
export async function isLocked(job: WorkerJob, { extension }: { extension: string }): Promise<boolean> {
  const bytes = readFileSync(job.input);
  if (extension.startsWith("od")) return isLockedOdf(bytes);
  const startsLocked = extension === "doc" ? startsLockedDoc : startsLockedXls;
  for (let at = 0; at + STREAM_STEP <= bytes.length; at += STREAM_STEP) {
    if (startsLocked(bytes.subarray(at, at + STREAM_STEP))) return true;
  }
  return false;
}
