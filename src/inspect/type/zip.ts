import { inflateRawSync } from "node:zlib";
import { type Kind, kindOfMime } from "./names";
import { hasMark, type Probe } from "./probe";

/** The end record with the longest comment, and the two zip64 records before it. */
const TAIL_BYTES = 22 + 0xffff + 20 + 56;
const MAX_DIRECTORY_BYTES = 4 * 1024 * 1024;

/** Entry names in lower case, with the offsets of their local headers. */
type Directory = Map<string, number>;

async function readDirectory(probe: Probe): Promise<Directory | undefined> {
  const tailStart = Math.max(0, probe.size - TAIL_BYTES);
  const tail = await probe.read(tailStart, TAIL_BYTES);
  const end = tail.lastIndexOf("PK\x05\x06", -22, "latin1");
  if (end < 0 || end + 22 > tail.length) return undefined;

  let [length, offset] = [tail.readUInt32LE(end + 12), tail.readUInt32LE(end + 16)];
  if (end >= 76 && hasMark(tail, "PK\x06\x06", end - 76)) {
    [length, offset] = [Number(tail.readBigUInt64LE(end - 36)), Number(tail.readBigUInt64LE(end - 28))];
  }
  const bytes = await probe.read(offset, Math.min(length, MAX_DIRECTORY_BYTES));
  const directory: Directory = new Map();
  for (let at = 0; at + 46 <= bytes.length && hasMark(bytes, "PK\x01\x02", at); ) {
    const nameEnd = at + 46 + bytes.readUInt16LE(at + 28);
    const name = bytes.toString("latin1", at + 46, nameEnd);
    directory.set(name.toLowerCase().replaceAll("\\", "/"), bytes.readUInt32LE(at + 42));
    at = nameEnd + bytes.readUInt16LE(at + 30) + bytes.readUInt16LE(at + 32);
  }
  return directory.size > 0 || length === 0 ? directory : undefined;
}

/** ODF and EPUB name themselves in an entry called `mimetype`. */
async function statedKind(probe: Probe, offset: number): Promise<Kind | undefined> {
  const entry = await probe.read(offset, 1024);
  if (entry.length < 38 || !hasMark(entry, "mimetype", 30)) return undefined;
  let content = entry.subarray(38 + entry.readUInt16LE(28));
  try {
    if (entry.readUInt16LE(8) === 8) content = inflateRawSync(content, { maxOutputLength: 1024 });
  } catch {
    return undefined;
  }
  const stated = /^application\/(epub\+zip|vnd\.oasis\.opendocument\.[a-z-]+)/.exec(content.toString("latin1"));
  return stated ? kindOfMime(stated[0]) : undefined;
}

function officeKind(probe: Probe, directory: Directory): Kind | undefined {
  if (!directory.has("[content_types].xml")) return undefined;
  if (directory.has("xl/workbook.bin")) return "application/vnd.ms-excel.sheet.binary.macroenabled.12";
  for (const name of directory.keys()) {
    if (/^word\/document\d*\.xml$/.test(name)) return "docx";
    if (name === "xl/workbook.xml") return "xlsx";
    if (name === "ppt/presentation.xml") return "pptx";
  }
  // The main part may have any name.
  return probe.claimed("zip", "docx", "xlsx", "pptx");
}

export async function zipKind(probe: Probe): Promise<Kind> {
  const first = await statedKind(probe, 0);
  if (first) return first;
  const directory = await readDirectory(probe);
  if (!directory) return probe.claimed("zip", "docx", "xlsx", "pptx", "odt", "ods", "odp", "epub") ?? "zip";
  const offset = directory.get("mimetype");
  const stated = offset === undefined ? undefined : await statedKind(probe, offset);
  return stated ?? officeKind(probe, directory) ?? "zip";
}
