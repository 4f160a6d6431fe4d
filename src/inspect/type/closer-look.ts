import { isSubtitles } from "../../catalog/formats/subtitles";
import { isSplitArchiveName, SPLIT_ARCHIVE, TEXT_WITH_NUL, UNKNOWN } from "../../catalog/formats/unconvertible";
import { isLayerTwo } from "./media";
import { type FileType, isFormat } from "./media-types";
import type { Probe } from "./probe";
import { startsWithAny } from "./signatures";
import { subtitleType } from "./subtitles";
import { isTextWithNul } from "./text";
import { iconLookalike } from "./weak-marks";
import type { WorkerClient } from "./worker-client";

const PROGRAM_MARKS = ["MZ", "\x7fELF", "#!", "\xcf\xfa\xed\xfe", "\xca\xfe\xba\xbe"];
const ZIP_END = { mark: "PK\x05\x06", bytes: 22, partNumber: 4, commentLength: 20 };
/** Room for the longest comment, or for the signature that follows the zip in a signed program. */
const TAIL_BYTES = ZIP_END.bytes + 0xffff;
const SEVEN_ZIP = { directoryOffset: 12, directoryLength: 20, headerBytes: 32 };

/** The record that ends a zip, with whatever follows it. */
async function readZipEnd(probe: Probe): Promise<Buffer | undefined> {
  const tail = await probe.read(Math.max(0, probe.size - TAIL_BYTES), TAIL_BYTES);
  const start = tail.length < ZIP_END.bytes ? -1 : tail.lastIndexOf(ZIP_END.mark, tail.length - ZIP_END.bytes);
  return start < 0 ? undefined : tail.subarray(start);
}

function endsSplitZip(end: Buffer): boolean {
  const endsFile = end.length === ZIP_END.bytes + end.readUInt16LE(ZIP_END.commentLength);
  return endsFile && end.readUInt16LE(ZIP_END.partNumber) > 0;
}

/** A self-extracting zip starts as a program, and the last part of a split zip starts with any bytes at all. */
async function isZipByItsEnd(probe: Probe, found: FileType, worker: WorkerClient): Promise<boolean> {
  // A script that is long enough to pass as text keeps the targets of text, unless it is called a zip.
  const mayBeStub = found === "txt" ? probe.claimed("txt", "zip") === "zip" : !isFormat(found);
  const isProgram = mayBeStub && startsWithAny(probe.head, PROGRAM_MARKS);
  if (startsWithAny(probe.head, ["PK\x03\x04"]) || !(isProgram || probe.claimed("zip"))) return false;
  const end = await readZipEnd(probe);
  if (!end) return false;
  if (probe.claimed("zip") && endsSplitZip(end)) return true;
  return mayBeStub && (await worker.askType("zipAfterStub", probe)) === "zip";
}

/** An archive that fits into its first part is whole, whatever its name. The archive engine knows a split zip or rar. */
async function isCutIntoParts(probe: Probe, found: FileType, filename: string): Promise<boolean> {
  if (!isSplitArchiveName(filename)) return false;
  const { head, size } = probe;
  if (found === "7z" && head.length >= SEVEN_ZIP.headerBytes) {
    const length = head.readBigUInt64LE(SEVEN_ZIP.directoryOffset) + head.readBigUInt64LE(SEVEN_ZIP.directoryLength);
    return SEVEN_ZIP.headerBytes + Number(length) > size;
  }
  if (found === "zip") return /\.001$/.test(filename) && !(await readZipEnd(probe));
  return found === UNKNOWN;
}

/** What the file's name, its end or a fainter pattern adds to the type that its start shows, if anything. */
export async function closerType(
  probe: Probe,
  found: FileType,
  filename: string,
  worker: WorkerClient,
): Promise<FileType | undefined> {
  if (await isCutIntoParts(probe, found, filename)) return SPLIT_ARCHIVE;
  if (await isZipByItsEnd(probe, found, worker)) return "zip";
  if (found === "txt" || isSubtitles(found)) return subtitleType(probe);
  if (found === "mp3" && (await isLayerTwo(probe))) return "mp2";
  if (found !== UNKNOWN) return undefined;
  return isTextWithNul(probe) ? TEXT_WITH_NUL : iconLookalike(probe.head);
}
