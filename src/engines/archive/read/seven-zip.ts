import { statSync } from "node:fs";
import { join } from "node:path";
import { ConvertdError } from "../../../core/errors";
import { MB } from "../../../core/units";
import { type ZipEntry, zipFileEntries } from "../../../readers/zip";
import { lines } from "../../../system/lines";
import { run } from "../../../system/run";
import { byteReader, fileRange, save } from "../bytes";
import { type Bytes, corrupt, kindAndMode, type ListedEntry, type Member, type NameReader } from "../entry";
import { type Job, piped, type Source } from "../job";
import { commandFor } from "../programs";
import { checkCount, checkSize, MAX_PATH_BYTES } from "../rules";
import { NameSample, nameReaderFor } from "./name-encoding";

// 7-Zip reads zip, 7z and what containers.ts lists. It writes all bodies to one stream, which a listing divides, so none touches the disk.

/** 7-Zip looks for the start of a zip only in a file's first megabytes. */
const MAX_STUB_BYTES = 4 * MB;
const DOS_FOLDER_ATTRIBUTE = 0x10;

/** How bsdtar lists control characters. */
const ESCAPES: Record<string, string> = { a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };

function lockedOut({ password }: Source): ConvertdError {
  return password === undefined
    ? new ConvertdError("password_required", "The archive is locked. Send its password as input_password.")
    : new ConvertdError("wrong_password", "input_password does not open the archive.");
}

/** 7-Zip asks for the password on standard input if it needs one. */
export function sevenZip(job: Job, source: Source, type: string, ...args: string[]): Bytes {
  return piped(job, {
    command: [...commandFor("7zz", job.threads), ...args, `-t${type}`, job.input],
    stdin: { text: `${source.password ?? ""}\n` },
    fault(stderr) {
      if (/^ERROR: Unsupported Method/m.test(stderr)) {
        return new ConvertdError("unsupported_input", "The archive uses a compression method that 7-Zip cannot read.");
      }
      if (type === "udf" && /^Unsupported feature/m.test(stderr) && !/^Unexpected end/m.test(stderr)) {
        const message = "7-Zip cannot read this UDF disc. It may hold a symbolic link or a device, or be damaged.";
        return new ConvertdError("unsupported_input", message);
      }
      if (/^ERROR: Wrong password|encrypted (?:file|archive)\. Wrong password/m.test(stderr)) return lockedOut(source);
      return corrupt("its data does not pass 7-Zip's checks", stderr);
    },
  });
}

/** 7-Zip lists a line break as "_". bsdtar has the real name, by position, unless the names are encrypted. */
export async function escapedNames(job: Job): Promise<Map<number, string>> {
  const names = new Map<number, string>();
  let index = 0;
  await run(job.launcher, {
    command: ["bsdtar", "-tf", job.input],
    onLine(line) {
      if (/\\[nr]/.test(line) && !/\\\d/.test(line) && line.length <= MAX_PATH_BYTES) {
        names.set(
          index,
          line.replace(/\\(.)/g, (_, letter: string) => ESCAPES[letter] ?? letter),
        );
      }
      checkCount(job.settings, index++);
    },
  });
  return names;
}

/** Reads the mode out of attributes such as "A -rwxr-xr-x". It is 0 if they hold none. */
export function unixModeOf(attributes: string): number {
  const [, type, rights = ""] = /([-dl])([-rwxsStT]{9})/.exec(attributes) ?? [];
  if (!type) return 0;
  let mode = type === "d" ? 0o040000 : type === "l" ? 0o120000 : 0o100000;
  for (const [at, letter] of [...rights].entries()) {
    if (/[a-z]/.test(letter)) mode |= 0o400 >> at;
    if (/[st]/i.test(letter)) mode |= 0o4000 >> Math.floor(at / 3);
  }
  return mode;
}

/** Reads a time as 7-Zip lists it. An entry without one gets the present. */
export function secondsOf(listed: string): number {
  const time = Date.parse(`${listed.slice(0, 19).replace(" ", "T")}Z`);
  return Math.floor((Number.isNaN(time) ? Date.now() : time) / 1000);
}

export type Listing = {
  /** What 7-Zip calls the format. */
  type: string;
  entries: ListedEntry[];
  readName: NameReader;
  /** How much comes before the first entry, such as the program of a self-extracting zip. */
  stubBytes: number;
};

/** Until the encoding is known, a name that is not marked as Unicode holds one character for each of its bytes. */
type StatedEntry = Pick<
  ZipEntry,
  "name" | "unicodeName" | "size" | "mtime" | "unixMode" | "dosAttributes" | "encrypted"
>;

/** No program reports a name's own bytes, which choosing an encoding needs, so we read a zip's directory ourselves. */
export async function listZip(job: Job, source: Source): Promise<Listing> {
  const sample = new NameSample();
  const stated: StatedEntry[] = [];
  let nameBytes = 0;
  let stubBytes = 0;
  for await (const entry of zipFileEntries(job.input)) {
    const { rawName, unicodeName, size, mtime, unixMode, dosAttributes, encrypted, headerOffset } = entry;
    if (stated.length === 0 || headerOffset < stubBytes) stubBytes = headerOffset;
    const name = unicodeName ?? rawName.toString("latin1");
    if (unicodeName === undefined) sample.add(rawName);
    nameBytes += name.length;
    checkCount(job.settings, stated.length, nameBytes);
    stated.push({ name, unicodeName, size, mtime, unixMode, dosAttributes, encrypted });
  }
  const readName = nameReaderFor(job, source, sample);
  const entries = stated.map((entry) => {
    const { size, mtime } = entry;
    const name = (entry.unicodeName ?? readName(Buffer.from(entry.name, "latin1"))).replaceAll("\\", "/");
    const isFolder = name.endsWith("/") || (size === 0 && (entry.dosAttributes & DOS_FOLDER_ATTRIBUTE) !== 0);
    return { name, ...kindAndMode(entry.unixMode, isFolder), mtime, size, link: "", locked: entry.encrypted };
  });
  return { type: "zip", entries, readName, stubBytes };
}

/** 7-Zip lists each entry as lines of "Key = value", and then an empty line. */
export async function* list7z(job: Job, source: Source, realNames?: Map<number, string>): AsyncGenerator<ListedEntry> {
  let fields: Record<string, string> = {};
  let index = 0;
  for await (const line of lines(sevenZip(job, source, "7z", "l", "-slt", "-ba", "-sccUTF-8"))) {
    const [, key, value = ""] = /^(?:Enter password:)?(\w+) = (.*)$/s.exec(line) ?? [];
    if (key) fields[key] = value;
    if (line !== "" || fields.Path === undefined) continue;
    const { Path, Attributes = "", Modified = "", Size, Encrypted, Folder } = fields;
    yield {
      name: realNames?.get(index) ?? Path,
      ...kindAndMode(unixModeOf(Attributes), Folder === "+" || /^[A-Z]*D/.test(Attributes)),
      mtime: secondsOf(Modified),
      size: Number(Size) || 0,
      link: "",
      locked: Encrypted === "+",
    };
    fields = {};
    index++;
  }
}

async function wholeListing(job: Job, source: Source): Promise<Listing> {
  if (source.format === "zip") return listZip(job, source);
  const entries: ListedEntry[] = [];
  let nameBytes = 0;
  for await (const entry of list7z(job, source, await escapedNames(job))) {
    nameBytes += entry.name.length;
    checkCount(job.settings, entries.length, nameBytes);
    entries.push(entry);
  }
  return { type: "7z", entries, readName: nameReaderFor(job, source), stubBytes: 0 };
}

async function copyWithoutStub(job: Job, stubBytes: number): Promise<string> {
  const path = join(job.folder, "without-stub.zip");
  await save(path, fileRange(job.input, stubBytes, statSync(job.input).size - stubBytes));
  return path;
}

export async function* readWithSevenZip(job: Job, source: Source): AsyncGenerator<Member> {
  yield* readListed(job, source, await wholeListing(job, source));
}

export async function* readListed(job: Job, source: Source, listing: Listing): AsyncGenerator<Member> {
  const { type, entries, readName, stubBytes } = listing;
  if (source.password === undefined && entries.some(({ locked }) => locked)) throw lockedOut(source);
  const total = entries.reduce((sum, { size }) => sum + size, 0);
  checkSize(job.settings, total);

  const input = stubBytes > MAX_STUB_BYTES ? await copyWithoutStub(job, stubBytes) : job.input;
  let done = 0;
  const reader = byteReader(sevenZip({ ...job, input }, source, type, "x", "-so"));
  async function* body(size: number): Bytes {
    for await (const chunk of reader.stream(size)) {
      yield chunk;
      done += chunk.length;
      job.progress(done / total);
    }
  }
  try {
    for (const { locked: _, ...entry } of entries) {
      // The body of a symbolic link is its target.
      if (entry.kind !== "symlink") yield { entry, body: body(entry.size) };
      else if (entry.size > MAX_PATH_BYTES) throw corrupt("a link's target is too long");
      else yield { entry: { ...entry, size: 0, link: readName(await reader.take(entry.size)) } };
    }
    for await (const chunk of reader.rest()) if (chunk.length > 0) throw corrupt("it holds more than it lists");
  } finally {
    await reader.close();
  }
}
