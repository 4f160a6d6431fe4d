import { fileSource } from "../../../core/file-source";
import type { OfficeFormat } from "../formats";
import { isOle } from "./damage";
import { isLockedPpt } from "./marks";
import { isLockedOdf } from "./packages";

/** Every stream of an OLE file starts on a multiple of this. */
const STREAM_STEP = 64;
const WORD_MARK = 0xa5ec;
const WORD_ENCRYPTED = 0x100;
const EXCEL_START = 0x809;
const EXCEL_WRITE_PROTECT = 0x86;
const EXCEL_PASSWORD = 0x2f;

function startsLockedDoc(head: Buffer): boolean {
  return head.readUInt16LE(0) === WORD_MARK && (head.readUInt16LE(10) & WORD_ENCRYPTED) !== 0;
}

function startsLockedXls(head: Buffer): boolean {
  const next = 4 + head.readUInt16LE(2);
  if (head.readUInt16LE(0) !== EXCEL_START || next > 24) return false;
  return head.readUInt16LE(head.readUInt16LE(next) === EXCEL_WRITE_PROTECT ? next + 4 : next) === EXCEL_PASSWORD;
}

async function someStreamStarts(path: string, fits: (head: Buffer) => boolean): Promise<boolean> {
  // Every chunk but the last is a whole number of steps long.
  for await (const chunk of fileSource(path, Bun.file(path).size).stream()) {
    const bytes = Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length);
    for (let at = 0; at + STREAM_STEP <= bytes.length; at += STREAM_STEP) {
      if (fits(bytes.subarray(at, at + STREAM_STEP))) return true;
    }
  }
  return false;
}

/**
 * LibreOffice turns a locked file down just as it does a damaged one, so the bytes must tell which it is.
 * An open file can look locked by chance, so the answer counts only once LibreOffice has turned it down.
 */
export async function looksLocked(path: string, { kind, container, lockable }: OfficeFormat): Promise<boolean> {
  if (container === "ooxml") return isOle(path);
  if (container === "odf") return isLockedOdf(path);
  if (container !== "ole") return false;
  if (kind === "slides") return isLockedPpt(path);
  return lockable && someStreamStarts(path, kind === "text" ? startsLockedDoc : startsLockedXls);
}
