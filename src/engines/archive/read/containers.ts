import { ConvertdError } from "../../../core/errors";
import { lines } from "../../../system/lines";
import { readRange } from "../bytes";
import { type Bytes, corrupt, kindAndMode, type ListedEntry, type NameReader } from "../entry";
import type { Job, Source } from "../job";
import { checkCount } from "../rules";
import { bestFileSystem } from "./disc";
import { NameSample, nameReaderFor } from "./name-encoding";
import { escapedNames, type Listing, secondsOf, sevenZip, unixModeOf } from "./seven-zip";
import { splitArchive } from "./split";

// 7-Zip lists cabinets, cpio archives and disc images. bsdtar reads no UDF, and in rewriting a cpio it loses the
// content of hard links.

/** As 7-Zip calls them. */
type Container = "cab" | "cpio" | "iso" | "udf";

/** The "Key = value" lines about the archive or one entry. A value has one character for each of its bytes. */
type Fields = Record<string, string | undefined>;

/** Only what is needed of an entry's fields, because all are held until the names' encoding is known. */
type StatedEntry = Omit<ListedEntry, "name"> & { rawName: string };

const CAB_FLAGS_OFFSET = 30;
const CAB_HAS_NEIGHBOUR_FLAGS = 1 | 2;
const START_OF_ENTRIES = "----------";

/** Undefined for any other format, and for a disc with Rock Ridge, whose modes and links only bsdtar reads. */
export async function containerOf(job: Job, { format }: Source): Promise<Container | undefined> {
  if (format === "cab" || format === "cpio") return format;
  if (format !== "iso") return undefined;
  const system = await bestFileSystem(job.input);
  return system === "rock ridge" ? undefined : system;
}

/** Lets bytes that are not UTF-8 pass through `lines`. */
async function* byteByByte(source: Bytes): Bytes {
  for await (const chunk of source) yield Buffer.from(Buffer.from(chunk).toString("latin1"));
}

/** Yields each entry's fields, and puts those of the whole archive in `archive`. */
async function* listedFields(job: Job, source: Source, type: Container, archive: Fields): AsyncGenerator<Fields> {
  let fields = archive;
  for await (const line of lines(byteByByte(sevenZip(job, source, type, "l", "-slt", "-sccUTF-8")))) {
    const [, key, value] = /^([\w ]+?) = (.*)$/s.exec(line) ?? [];
    if (key) fields[key] = value;
    else if (fields === archive && line === START_OF_ENTRIES) fields = {};
    else if (fields !== archive && fields.Path !== undefined) {
      yield fields;
      fields = {};
    }
  }
  if (fields !== archive && fields.Path !== undefined) yield fields;
}

function statedEntry({ Path = "", Mode = "", Folder, Attributes = "", Modified = "", Size }: Fields): StatedEntry {
  const { kind, mode } = kindAndMode(unixModeOf(Mode), Folder === "+" || Attributes.includes("D"));
  return {
    rawName: Path,
    kind: /^[bcps]/.test(Mode) ? "special" : kind,
    mode,
    mtime: secondsOf(Modified),
    size: Number(Size) || 0,
    link: "",
    locked: false,
  };
}

/** A cpio holds the content of hard links once. Before version 23, 7-Zip gives all the other names an empty file. */
function checkHardLink(sizes: Map<string, string | undefined>, fields: Fields): void {
  if (!(Number(fields.Links) > 1) || !fields.iNode || !fields.Mode?.startsWith("-")) return;
  const file = [fields.iNode, fields["Dev Major"], fields["Dev Minor"]].join();
  if (sizes.has(file) && sizes.get(file) !== fields.Size && [sizes.get(file), fields.Size].includes("0")) {
    throw new ConvertdError("unsupported_input", "The cpio holds hard links, which the server's 7-Zip cannot read.");
  }
  sizes.set(file, fields.Size);
}

async function checkCabinetIsWhole(job: Job): Promise<void> {
  const flags = (await readRange(job.input, CAB_FLAGS_OFFSET, 2)).readUInt16LE();
  if (flags & CAB_HAS_NEIGHBOUR_FLAGS) throw splitArchive();
}

function nameOf({ rawName }: StatedEntry, type: Container, readName: NameReader): string {
  const name = readName(Buffer.from(rawName, "latin1"));
  return type === "cab" ? name.replaceAll("\\", "/") : name;
}

export async function listContainer(job: Job, source: Source, type: Container): Promise<Listing> {
  if (type === "cab") await checkCabinetIsWhole(job);
  const archive: Fields = {};
  const stated: StatedEntry[] = [];
  const sample = new NameSample();
  const linkedSizes = new Map<string, string | undefined>();
  let nameBytes = 0;
  for await (const fields of listedFields(job, source, type, archive)) {
    const entry = statedEntry(fields);
    nameBytes += entry.rawName.length;
    checkCount(job.settings, stated.length, nameBytes);
    checkHardLink(linkedSizes, fields);
    sample.add(Buffer.from(entry.rawName, "latin1"));
    stated.push(entry);
  }
  if (archive.Type === undefined) throw corrupt("7-Zip cannot list it");
  if (type === "cpio" && archive["Tail Size"]) {
    job.warn("trailing_data_dropped", "Data after the end of the cpio, such as a second archive, was left out.");
  }
  const readName = nameReaderFor(job, source, sample);
  const realNames = type === "cpio" ? await escapedNames(job) : undefined;
  const entries = stated.map((entry, at) => {
    const { rawName: _, ...rest } = entry;
    return { ...rest, name: realNames?.get(at) ?? nameOf(entry, type, readName) };
  });
  return { type, entries, readName, stubBytes: 0 };
}
