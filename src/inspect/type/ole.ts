import { type Kind, OLE } from "./names";
import type { Probe } from "./probe";

const ENTRY_BYTES = 128;
const HEADER_TABLES = 109;
const MAX_STEPS = 4096;
const NONE = 0xffffffff;

/** Returns a reader of directory entries, which lie in a chain of sectors anywhere in the file. */
function openDirectory(probe: Probe, sectorBytes: number): (index: number) => Promise<Buffer> {
  const perSector = sectorBytes / 4;
  const chain = [probe.head.readUInt32LE(48)];

  async function word(sector: number, index: number): Promise<number> {
    const bytes = await probe.read((sector + 1) * sectorBytes + index * 4, 4);
    return bytes.length === 4 ? bytes.readUInt32LE() : NONE;
  }

  async function tableSector(index: number): Promise<number> {
    if (index < HEADER_TABLES) return probe.head.readUInt32LE(76 + index * 4);
    let [sector, rest] = [probe.head.readUInt32LE(68), index - HEADER_TABLES];
    for (; rest >= perSector - 1; rest -= perSector - 1) sector = await word(sector, perSector - 1);
    return word(sector, rest);
  }

  return async (index) => {
    const position = Math.floor((index * ENTRY_BYTES) / sectorBytes);
    while (chain.length <= Math.min(position, MAX_STEPS)) {
      const last = chain.at(-1) ?? NONE;
      if (last * sectorBytes >= probe.size) break;
      chain.push(await word(await tableSector(Math.floor(last / perSector)), last % perSector));
    }
    const start = ((chain[position] ?? NONE) + 1) * sectorBytes;
    return probe.read(start + ((index * ENTRY_BYTES) % sectorBytes), ENTRY_BYTES);
  };
}

/** Only the top level counts: a workbook embedded in a letter lies deeper. */
async function topLevel(probe: Probe): Promise<{ names: Set<string>; complete: boolean }> {
  const names = new Set<string>();
  const shift = probe.head.length >= 512 ? probe.head.readUInt16LE(30) : 0;
  if (shift !== 9 && shift !== 12) return { names, complete: false };
  const entryAt = openDirectory(probe, 2 ** shift);
  const root = await entryAt(0);
  if (root.length < ENTRY_BYTES || root[66] !== 5) return { names, complete: false };

  let complete = true;
  const indexes = new Set([root.readUInt32LE(76)]);
  for (const index of indexes) {
    if (index === NONE) continue;
    const entry = await entryAt(index);
    if (entry.length < ENTRY_BYTES || entry[66] === 0 || indexes.size > MAX_STEPS) {
      complete = false;
      continue;
    }
    names.add(entry.toString("utf16le", 0, 64).split("\0")[0]?.toLowerCase() ?? "");
    indexes.add(entry.readUInt32LE(68)).add(entry.readUInt32LE(72));
  }
  return { names, complete };
}

export async function oleKind(probe: Probe): Promise<Kind> {
  const { names, complete } = await topLevel(probe);
  if (names.has("worddocument")) return "doc";
  if (names.has("workbook") || names.has("book")) return "xls";
  if (names.has("powerpoint document")) return "ppt";
  if (complete && !names.has("encryptedpackage")) return OLE;
  return probe.claimed("docx", "xlsx", "pptx") ?? probe.claimed("doc", "xls", "ppt") ?? OLE;
}
