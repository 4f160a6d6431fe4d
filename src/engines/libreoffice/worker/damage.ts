import type { BunFile } from "bun";
import type { FormatId, OfficeNames } from "../../../catalog/formats";

const OLE_MARK = Buffer.from("d0cf11e0a1b11ae1", "hex");
const PLACED_WMF = { mark: 0x9ac6cdd7, bytes: 22 };
const FREE_SECTOR = 0xffffffff;

async function read(file: BunFile, start: number, length: number): Promise<Buffer> {
  return start >= file.size ? Buffer.alloc(0) : Buffer.from(await file.slice(start, start + length).arrayBuffer());
}

const words = (bytes: Buffer): number[] =>
  Array.from({ length: bytes.length >> 2 }, (_, index) => bytes.readUInt32LE(index * 4));

/** LibreOffice reads missing sectors as zeros, and would give part of the document as if it were all. */
async function oleIsWhole(file: BunFile, head: Buffer): Promise<boolean> {
  const shift = head.length === 512 ? head.readUInt16LE(30) : 0;
  if (shift !== 9 && shift !== 12) return false;
  const sectorBytes = 2 ** shift;
  const sectors = Math.ceil(file.size / sectorBytes) - 1;
  const sectorAt = async (index: number): Promise<number[]> =>
    words(await read(file, (index + 1) * sectorBytes, sectorBytes));

  const count = head.readUInt32LE(44);
  if (count > sectors) return false;
  const tables = words(head.subarray(76));
  for (let next = head.readUInt32LE(68); tables.length < count; ) {
    const more = await sectorAt(next);
    if (more.length < sectorBytes / 4) return false;
    next = more.pop() ?? FREE_SECTOR;
    tables.push(...more);
  }
  if (tables.slice(0, count).some((table) => table >= sectors)) return false;
  // Some writers pad the last table with zeros, so only a link to a missing sector counts.
  const lastTable = Math.min(count - 1, Math.floor((sectors - 1) / (sectorBytes / 4)));
  for (const table of tables.slice(Math.max(0, lastTable - 1), count)) {
    if ((await sectorAt(table)).some((link) => link >= sectors && link < 0xfffffffa)) return false;
  }
  return true;
}

/** Both kinds of metafile state their length, and LibreOffice would draw as much of one as there is. */
function metafileIsWhole(head: Buffer, size: number): boolean {
  if (head.toString("latin1", 40, 44) === " EMF") return head.length >= 52 && head.readUInt32LE(48) <= size;
  const header = head.length >= 4 && head.readUInt32LE(0) === PLACED_WMF.mark ? PLACED_WMF.bytes : 0;
  // A WMF counts in words of two bytes. Some writers count the first header too.
  return head.length >= header + 10 && head.readUInt32LE(header + 6) * 2 <= size;
}

export async function isOle(path: string): Promise<boolean> {
  return (await read(Bun.file(path), 0, OLE_MARK.length)).equals(OLE_MARK);
}

/** Why the file cannot be whole, for the faults that LibreOffice would pass over. */
export async function findDamage(
  path: string,
  format: FormatId,
  container: OfficeNames["container"],
): Promise<string | undefined> {
  const file = Bun.file(path);
  // Plain text gets here only if it may be blank.
  if (file.size === 0) return format === "txt" ? undefined : "is empty";
  const head = await read(file, 0, 512);
  const start = head.toString("latin1");
  if (format === "rtf") return start.includes("{\\rt") ? undefined : "does not start as RTF does";
  if (format === "emf" || format === "wmf") return metafileIsWhole(head, file.size) ? undefined : "is cut off";
  // A locked OOXML file is an OLE file too.
  if (head.subarray(0, OLE_MARK.length).equals(OLE_MARK)) {
    return (await oleIsWhole(file, head)) ? undefined : "is cut off or damaged";
  }
  if (container === "other" || container === "flat-odf") return undefined;
  return container === "ole" || !start.startsWith("PK") ? "is damaged at its start" : undefined;
}
