import { compressorOf, isCpioHeader, isDiscImage, isEmptyTar, isTarHeader, TAR_BLOCK_BYTES } from "./archive";
import { isoMediaType } from "./iso-media";
import { asfType, id3TaggedType, matroskaType, oggType, streamType } from "./media";
import type { FileType } from "./media-types";
import { officeHeaderType } from "./office-headers";
import { isNetpbm, tiffType } from "./pictures";
import type { Probe } from "./probe";
import { findFormat, formatsSignedBy, hasMark, startsWithAny } from "./signatures";
import { isTga } from "./weak-marks";
import type { WorkerClient } from "./worker-client";

const PDF_HEADER_SEARCH_BYTES = 8192;
const PDF_OBJECT_SEARCH_BYTES = 4096;
const MPEG_PACK_MARK = "\0\0\x01\xba";

/** A container that several formats share, the marks that it starts with, and how to tell which format it holds. */
type Container = {
  marks: string[];
  typeOf(probe: Probe, worker: WorkerClient): FileType | Promise<FileType | undefined>;
};

const CONTAINERS: Record<string, Container> = {
  tiff: { marks: ["II*\0", "MM\0*", "II+\0\x08", "MM\0+\0\x08"], typeOf: tiffType },
  zip: {
    marks: ["PK\x03\x04", "PK\x05\x06", "PK\x06\x06", "PK\x07\x08", "PK00PK\x03\x04"],
    typeOf: (probe, worker) => worker.askType("zip", probe),
  },
  ole: { marks: ["\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"], typeOf: (probe, worker) => worker.askType("ole", probe) },
  id3: { marks: ["ID3\x02\0", "ID3\x03\0", "ID3\x04\0"], typeOf: id3TaggedType },
  ogg: { marks: ["OggS\0"], typeOf: oggType },
  matroska: { marks: ["\x1a\x45\xdf\xa3"], typeOf: matroskaType },
  asf: { marks: ["\x30\x26\xb2\x75\x8e\x66\xcf\x11"], typeOf: asfType },
};

/** The type of a file that starts with a mark with which no text starts. */
export async function certainType(probe: Probe, worker: WorkerClient): Promise<FileType | undefined> {
  const { head } = probe;
  // A tar starts with a file's name, which can spell any other mark.
  if (isTarHeader(head)) return "tar";

  const marked = findFormat("magic", ({ marks }) => startsWithAny(head, marks));
  if (marked) return marked;

  const office = officeHeaderType(probe);
  if (office) return office;

  const container = Object.values(CONTAINERS).find(({ marks }) => startsWithAny(head, marks));
  if (container) return container.typeOf(probe, worker);

  if (hasMark(head, "\0\0") && hasMark(head, "ftyp", 4)) return isoMediaType(probe);
  // Apple's variant of PNG starts with a chunk of its own. The image engine deals with it.
  if (hasMark(head, "\x89PNG") && hasMark(head, "CgBI", 12)) return "png";
  if (isNetpbm(probe)) return "pnm";
  // The library knows only the plain RIFF form of WAV.
  if (startsWithAny(head, ["RF64", "BW64", "RIFX"]) && hasMark(head, "WAVE", 8)) return "wav";
  // A cpio of text files has so few zero bytes that it may pass as the text that it is declared to be.
  if (isCpioHeader(head) && !probe.claimed(...formatsSignedBy("text"))) return "cpio";
  if (isDiscImage(head) && !compressorOf(head)) return "iso";
  return compressorOf(head) ? worker.askType("compressed", probe) : undefined;
}

/** A PDF can be all text, and readers accept junk before its header. Text that only mentions one has no objects. */
export function isPdf(probe: Probe, declared: FileType): boolean {
  const start = probe.head.subarray(0, PDF_HEADER_SEARCH_BYTES).indexOf("%PDF-");
  if (start < 0) return false;
  const opening = probe.head.toString("latin1", start, start + PDF_OBJECT_SEARCH_BYTES);
  const hasObjects = /\d\s{1,4}\d{1,5}\s{1,4}obj\b/.test(opening);
  if (start === 0) return hasObjects || declared === "pdf";
  return hasObjects && probe.claimed("pdf", ...formatsSignedBy("text")) === "pdf";
}

/** The type of a binary file that no mark at its start identifies. */
export function unmarkedType(probe: Probe): FileType | undefined {
  const { head } = probe;
  if (isEmptyTar(head)) return probe.size % TAR_BLOCK_BYTES === 0 ? probe.claimed("tar") : undefined;
  if (isTga(head)) return "tga";
  // An old QuickTime file has no `ftyp` box, and may start with one of these.
  if (["skip", "pnot", "junk"].some((box) => hasMark(head, box, 4))) return "mov";
  if (probe.claimed("mpeg") && head.includes(MPEG_PACK_MARK, 0, "latin1")) return "mpeg";
  return streamType(head);
}
