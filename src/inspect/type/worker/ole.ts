import type { FormatId } from "../../../catalog/formats";
import { LOCKED_OFFICE, OLE } from "../../../catalog/formats/unconvertible";
import type { FileType } from "../media-types";
import type { Probe } from "../probe";
import { findFormat, formatsSignedBy } from "../signatures";

// An OLE file is a small FAT file system. Its allocation table gives each sector the number of the next one.

const HEADER_BYTES = 512;
const HEADER = { sectorShift: 30, firstDirectorySector: 48, firstTableListSector: 68, tableList: 76 };
/** The header lists this many sectors of the allocation table. The rest of that list lies in sectors of its own. */
const TABLE_SECTORS_IN_HEADER = 109;

const ENTRY_BYTES = 128;
const ENTRY = { nameEnd: 64, type: 66, leftSibling: 68, rightSibling: 72, child: 76 };
const UNUSED_ENTRY = 0;
const ROOT_ENTRY = 5;

const NONE = 0xffffffff;
const MAX_STEPS = 4096;

/** Returns a reader of directory entries, which lie in a chain of sectors anywhere in the file. */
function openDirectory(probe: Probe, sectorBytes: number): (index: number) => Promise<Buffer> {
  const numbersPerSector = sectorBytes / 4;
  const chain = [probe.head.readUInt32LE(HEADER.firstDirectorySector)];
  const offsetOf = (sector: number): number => (sector + 1) * sectorBytes;

  async function readNumber(sector: number, index: number): Promise<number> {
    const bytes = await probe.read(offsetOf(sector) + index * 4, 4);
    return bytes.length === 4 ? bytes.readUInt32LE() : NONE;
  }

  async function tableSector(index: number): Promise<number> {
    if (index < TABLE_SECTORS_IN_HEADER) return probe.head.readUInt32LE(HEADER.tableList + index * 4);
    // The last number in each sector of the list names the list's next sector.
    const listedPerSector = numbersPerSector - 1;
    let listSector = probe.head.readUInt32LE(HEADER.firstTableListSector);
    let rest = index - TABLE_SECTORS_IN_HEADER;
    for (; rest >= listedPerSector; rest -= listedPerSector) listSector = await readNumber(listSector, listedPerSector);
    return readNumber(listSector, rest);
  }

  async function nextSector(sector: number): Promise<number> {
    return readNumber(await tableSector(Math.floor(sector / numbersPerSector)), sector % numbersPerSector);
  }

  return async (index) => {
    const placeInChain = Math.floor((index * ENTRY_BYTES) / sectorBytes);
    while (chain.length <= Math.min(placeInChain, MAX_STEPS)) {
      const last = chain.at(-1) ?? NONE;
      if (last * sectorBytes >= probe.size) break;
      chain.push(await nextSector(last));
    }
    return probe.read(offsetOf(chain[placeInChain] ?? NONE) + ((index * ENTRY_BYTES) % sectorBytes), ENTRY_BYTES);
  };
}

/** The names at the top level, in lower case. Only they count: a workbook embedded in a letter lies deeper. */
async function readTopLevel(probe: Probe): Promise<{ names: Set<string>; complete: boolean }> {
  const names = new Set<string>();
  const sectorBytes = probe.head.length >= HEADER_BYTES ? 2 ** probe.head.readUInt16LE(HEADER.sectorShift) : 0;
  if (sectorBytes !== 512 && sectorBytes !== 4096) return { names, complete: false };
  const entryAt = openDirectory(probe, sectorBytes);
  const root = await entryAt(0);
  if (root.length < ENTRY_BYTES || root[ENTRY.type] !== ROOT_ENTRY) return { names, complete: false };

  // The entries of one level form a tree. The loop also visits what is added to the set meanwhile, each index once.
  let complete = true;
  const indexes = new Set([root.readUInt32LE(ENTRY.child)]);
  for (const index of indexes) {
    if (index === NONE) continue;
    const entry = await entryAt(index);
    if (entry.length < ENTRY_BYTES || entry[ENTRY.type] === UNUSED_ENTRY || indexes.size > MAX_STEPS) {
      complete = false;
      continue;
    }
    const [name = ""] = entry.toString("utf16le", 0, ENTRY.nameEnd).split("\0");
    names.add(name.toLowerCase());
    indexes.add(entry.readUInt32LE(ENTRY.leftSibling));
    indexes.add(entry.readUInt32LE(ENTRY.rightSibling));
  }
  return { names, complete };
}

const NEWER_FORMATS: Partial<Record<FormatId, FormatId>> = { doc: "docx", xls: "xlsx", ppt: "pptx" };

/** A locked OOXML file is wrapped in OLE. It may hold a stand-in in the older format, for programs that cannot open it. */
function lockedType(probe: Probe, standIn: FormatId | undefined): FileType {
  const claimed = probe.claimed(...formatsSignedBy("ooxml-part"));
  const older = standIn ?? probe.claimed(...formatsSignedBy("ole-stream"));
  return claimed ?? (older && NEWER_FORMATS[older]) ?? LOCKED_OFFICE;
}

/** From version 5, Works keeps its text in a stream that other programs have too, and starts it with this mark. */
function isLaterWorks(probe: Probe): boolean {
  return probe.claimed("wps") === "wps" || /CHNK(WKS|INK) /.test(probe.head.toString("latin1"));
}

export async function oleType(probe: Probe): Promise<FileType> {
  const { names, complete } = await readTopLevel(probe);
  const format = findFormat("ole-stream", ({ streams }) => streams.some((stream) => names.has(stream)));
  if (names.has("encryptedpackage")) return lockedType(probe, format);
  if (format) return format;
  if (names.has("contents") && isLaterWorks(probe)) return "wps";
  // Publisher 2 has no other stream that tells.
  if (names.has("contents") && probe.claimed("pub")) return "pub";
  if (complete) return OLE;
  // A file with a damaged directory does not say what it holds.
  return probe.claimed(...formatsSignedBy("ooxml-part")) ?? probe.claimed(...formatsSignedBy("ole-stream")) ?? OLE;
}
