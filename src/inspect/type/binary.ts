import { fileTypeFromBuffer } from "file-type";
import { isoMediaKind } from "./iso-media";
import { afterId3, asfKind, oggKind, streamKind } from "./media";
import { type Kind, kindOfMime } from "./names";
import { oleKind } from "./ole";
import { hasMark, type Probe } from "./probe";
import { compressedKind, isEmptyTar, isTarHeader } from "./tar";
import { zipKind } from "./zip";

/** What the file-type library makes of the bytes. Its magic can be as weak as two letters. */
export async function libraryKind(bytes: Buffer): Promise<Kind | undefined> {
  const found = await fileTypeFromBuffer(bytes).catch(() => undefined);
  return found && kindOfMime(found.mime);
}

async function taggedKind(probe: Probe): Promise<Kind> {
  const audio = await afterId3(probe);
  const kind = await libraryKind(audio);
  if (kind && /^(mp3|aac|flac|ac3|wav|audio\/.*)$/.test(kind)) return kind;
  return streamKind(audio) ?? probe.claimed("mp3", "aac", "flac", "ac3") ?? "mp3";
}

/** Camera raw files are TIFFs too, of which a TIFF reader sees only the thumbnail. */
async function tiffKind(probe: Probe): Promise<Kind> {
  return probe.claimed("tiff") ?? (await libraryKind(probe.head)) ?? "tiff";
}

function matroskaKind({ head }: Probe): Kind {
  return head.subarray(0, 64).includes("webm") ? "webm" : "mkv";
}

/** Marks that no text starts with, for the formats that the library misses or cannot tell from a file's head. */
const SIGNATURES: [marks: string[], kind: Kind | ((probe: Probe) => Kind | Promise<Kind>)][] = [
  [["\x89PNG\r\n\x1a\n"], "png"],
  [["II*\0", "MM\0*", "II+\0\x08", "MM\0+\0\x08"], tiffKind],
  [["PK\x03\x04", "PK\x05\x06", "PK\x06\x06", "PK\x07\x08", "PK00PK\x03\x04"], zipKind],
  [["\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"], oleKind],
  [["ID3\x02\0", "ID3\x03\0", "ID3\x04\0"], taggedKind],
  [["OggS\0"], oggKind],
  [["\x1a\x45\xdf\xa3"], matroskaKind],
  [["\x30\x26\xb2\x75\x8e\x66\xcf\x11"], asfKind],
  [["#!AMR\n", "#!AMR-WB\n"], "amr"],
];

export async function certainKind(probe: Probe): Promise<Kind | undefined> {
  const { head } = probe;
  // A tar starts with a file's name, which can spell any other mark.
  if (isTarHeader(head)) return "tar";
  const kind = SIGNATURES.find(([marks]) => marks.some((mark) => hasMark(head, mark)))?.[1];
  if (kind) return typeof kind === "string" ? kind : kind(probe);
  if (hasMark(head, "\0\0") && hasMark(head, "ftyp", 4)) return isoMediaKind(probe);
  if (/^(RF64|BW64|RIFX).{4}WAVE/s.test(head.toString("latin1", 0, 12))) return "wav";
  return compressedKind(probe);
}

/** A PDF can be all text, and readers accept junk before its header. Text that only mentions one has no objects. */
export function isPdf(probe: Probe, declared: Kind): boolean {
  const start = probe.head.subarray(0, 8192).indexOf("%PDF-");
  if (start < 0) return false;
  const hasObjects = /\d\s{1,4}\d{1,5}\s{1,4}obj\b/.test(probe.head.toString("latin1", start, start + 4096));
  if (start === 0) return hasObjects || declared === "pdf";
  return hasObjects && probe.claimed("pdf", "txt", "md", "html", "csv", "tsv") === "pdf";
}

/** For binary files that no mark identifies. */
export function unmarkedKind(probe: Probe): Kind | undefined {
  const { head } = probe;
  if (isEmptyTar(head)) return probe.size % 512 === 0 ? probe.claimed("tar") : undefined;
  if (/^(skip|pnot|junk)/.test(head.toString("latin1", 4, 8))) return "mov";
  if (probe.claimed("mpeg") && head.includes("\0\0\x01\xba", 0, "latin1")) return "mpeg";
  return streamKind(head);
}
