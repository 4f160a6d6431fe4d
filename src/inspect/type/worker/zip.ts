import { constants, inflateRawSync } from "node:zlib";
import { hasCode } from "../../../core/errors";
import { MB } from "../../../core/units";
import { type ZipSource, zipEntries } from "../../../readers/zip";
import { type FileType, typeOfMime } from "../media-types";
import type { Probe } from "../probe";
import { findFormat, formatsSignedBy, hasMark } from "../signatures";
import { iworkType } from "./iwork";

const READ_AHEAD_BYTES = 4 * MB;
const MIMETYPE_ENTRY_BYTES = 1024;
const ENTRY_START_BYTES = 2048;
const DEFLATED = 8;

/** Where things lie in the header that comes before an entry's content. */
const LOCAL_HEADER = { method: 8, nameLength: 26, extraLength: 28, name: 30 };

/** Entry names in lower case, with the offsets of their local headers. */
type Directory = Map<string, number>;

/** Reads far ahead, so that even a long directory takes few requests. The probe's allowance cuts a longer one short. */
function readingAhead(probe: Probe): ZipSource {
  let ahead: Buffer = Buffer.alloc(0);
  let aheadStart = 0;
  return {
    size: probe.size,
    async read(offset, length) {
      if (offset < aheadStart || offset + length > aheadStart + ahead.length) {
        ahead = await probe.read(offset, Math.max(length, READ_AHEAD_BYTES));
        aheadStart = offset;
      }
      return ahead.subarray(offset - aheadStart, offset - aheadStart + length);
    },
  };
}

/** As much of the directory as can be read, or undefined if none of it can. */
async function readDirectory(probe: Probe): Promise<Directory | undefined> {
  const directory: Directory = new Map();
  try {
    for await (const { name, headerOffset } of zipEntries(readingAhead(probe))) {
      directory.set(name.toLowerCase(), headerOffset);
    }
  } catch (error) {
    if (!hasCode(error, "corrupt_input")) throw error;
    if (directory.size === 0) return undefined;
  }
  return directory;
}

/**
 * ODF and EPUB name themselves in an entry called `mimetype`. This reads it without the directory, which a file that
 * is cut off has lost. The text may run on into whatever follows the entry.
 */
async function readMimetype(probe: Probe, headerOffset: number): Promise<string | undefined> {
  const entry = await probe.read(headerOffset, MIMETYPE_ENTRY_BYTES);
  if (!hasMark(entry, "mimetype", LOCAL_HEADER.name)) return undefined;
  const content = entry.subarray(LOCAL_HEADER.name + "mimetype".length + entry.readUInt16LE(LOCAL_HEADER.extraLength));
  if (entry.readUInt16LE(LOCAL_HEADER.method) !== DEFLATED) return content.toString("latin1");
  try {
    return inflateRawSync(content, { maxOutputLength: MIMETYPE_ENTRY_BYTES }).toString("latin1");
  } catch {
    return undefined;
  }
}

/** The first bytes of an entry's content, or none if they cannot be read. */
async function readStart(probe: Probe, headerOffset: number): Promise<Buffer> {
  const entry = await probe.read(headerOffset, ENTRY_START_BYTES);
  try {
    const nameAndExtra = entry.readUInt16LE(LOCAL_HEADER.nameLength) + entry.readUInt16LE(LOCAL_HEADER.extraLength);
    const content = entry.subarray(LOCAL_HEADER.name + nameAndExtra);
    if (entry.readUInt16LE(LOCAL_HEADER.method) !== DEFLATED) return content;
    return inflateRawSync(content, { finishFlush: constants.Z_SYNC_FLUSH }).subarray(0, ENTRY_START_BYTES);
  } catch {
    return Buffer.alloc(0);
  }
}

async function statedType(probe: Probe, headerOffset: number): Promise<FileType | undefined> {
  const stated = await readMimetype(probe, headerOffset);
  if (stated === undefined) return undefined;
  // Every kind of ODF file keeps its own name, even one that has no record.
  const odf = /^application\/vnd\.oasis\.opendocument\.[a-z-]+/.exec(stated);
  return odf ? typeOfMime(odf[0]) : findFormat("zip-mimetype", (_, { mime }) => stated.startsWith(mime));
}

function ooxmlType(probe: Probe, directory: Directory): FileType | undefined {
  if (!directory.has("[content_types].xml")) return undefined;
  for (const name of directory.keys()) {
    const format = findFormat("ooxml-part", ({ part }) => part.test(name));
    if (format) return format;
  }
  // The main part may have any name.
  return probe.claimed("zip", ...formatsSignedBy("ooxml-part"));
}

/** Tells the formats that are built on zip from each other and from a plain zip. */
export async function zipType(probe: Probe): Promise<FileType> {
  const statedFirst = await statedType(probe, 0);
  if (statedFirst) return statedFirst;

  const directory = await readDirectory(probe);
  if (!directory)
    return probe.claimed("zip", "pages", "numbers", "key", ...formatsSignedBy("ooxml-part", "zip-mimetype")) ?? "zip";

  const mimetypeOffset = directory.get("mimetype");
  const statedLater = mimetypeOffset === undefined ? undefined : await statedType(probe, mimetypeOffset);
  const startOf = (name: string): Promise<Buffer> => readStart(probe, directory.get(name) ?? probe.size);
  return (
    statedLater ?? ooxmlType(probe, directory) ?? (await iworkType(probe, [...directory.keys()], startOf)) ?? "zip"
  );
}

/** A Java, Python or NW.js program keeps its own code in a zip at its end, and extracts nothing for its user. */
const PROGRAM_CODE = /^(meta-inf\/manifest\.mf|__main__\.pyc?|package\.json)$|^[^/]+\.pyc$/;

/** "zip" if a whole zip follows the file's first bytes, and is not the code of the program that they are. */
export async function zipAfterStub(probe: Probe): Promise<FileType | undefined> {
  const directory = (await readDirectory(probe)) ?? new Map<string, number>();
  const [firstOffset] = directory.values();
  if (firstOffset === undefined || !hasMark(await probe.read(firstOffset, 4), "PK\x03\x04")) return undefined;
  if (probe.claimed("zip")) return "zip";
  return directory.keys().some((name) => PROGRAM_CODE.test(name)) ? undefined : "zip";
}
