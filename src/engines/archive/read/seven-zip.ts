import { ConvertdError } from "../../../core/errors";
import { zipFileEntries } from "../../../readers/zip";
import { lines } from "../../../system/lines";
import { run } from "../../../system/run";
import { byteReader } from "../bytes";
import { type Bytes, corrupt, kindAndMode, type ListedEntry, type Member, nameReader } from "../entry";
import { type Job, piped, type Source } from "../job";
import { commandFor } from "../programs";
import { checkCount, checkSize, MAX_PATH_BYTES } from "../rules";

// 7-Zip reads both zip and 7z. It writes all bodies to one stream, which a listing divides, so none touches the disk.

const ZIP_NAME_FALLBACK = "cp437";
const DOS_FOLDER_ATTRIBUTE = 0x10;

/** How bsdtar lists control characters. */
const ESCAPES: Record<string, string> = { a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };

function lockedOut({ password }: Source): ConvertdError {
  return password === undefined
    ? new ConvertdError("password_required", "The archive is locked. Send its password as input_password.")
    : new ConvertdError("wrong_password", "input_password does not open the archive.");
}

/** 7-Zip asks for the password on standard input if it needs one. */
function sevenZip(job: Job, source: Source, ...args: string[]): Bytes {
  return piped(job, {
    command: [...commandFor("7zz", job.threads), ...args, `-t${source.format}`, job.input],
    stdin: { text: `${source.password ?? ""}\n` },
    fault(stderr) {
      if (/^ERROR: Unsupported Method/m.test(stderr)) {
        return new ConvertdError("unsupported_input", "The archive uses a compression method that 7-Zip cannot read.");
      }
      if (/^ERROR: Wrong password|encrypted (?:file|archive)\. Wrong password/m.test(stderr)) return lockedOut(source);
      return corrupt("its data does not pass 7-Zip's checks", stderr);
    },
  });
}

/** 7-Zip lists a line break as "_". bsdtar has the real name, by position, unless the names are encrypted. */
async function escapedNames(job: Job): Promise<Map<number, string>> {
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
function unixModeOf(attributes: string): number {
  const [, type, rights = ""] = /([-dl])([-rwxsStT]{9})/.exec(attributes) ?? [];
  if (!type) return 0;
  let mode = type === "d" ? 0o040000 : type === "l" ? 0o120000 : 0o100000;
  for (const [at, letter] of [...rights].entries()) {
    if (/[a-z]/.test(letter)) mode |= 0o400 >> at;
    if (/[st]/i.test(letter)) mode |= 0o4000 >> Math.floor(at / 3);
  }
  return mode;
}

/** No program reports a name's own bytes, which choosing an encoding needs, so we read a zip's directory ourselves. */
export async function* listZip(job: Job, source: Source): AsyncGenerator<ListedEntry> {
  const readName = nameReader(source.nameEncoding, ZIP_NAME_FALLBACK);
  for await (const entry of zipFileEntries(job.input)) {
    const { size, mtime } = entry;
    const name = (entry.unicodeName ?? readName(entry.rawName)).replaceAll("\\", "/");
    const isFolder = name.endsWith("/") || (size === 0 && (entry.dosAttributes & DOS_FOLDER_ATTRIBUTE) !== 0);
    yield { name, ...kindAndMode(entry.unixMode, isFolder), mtime, size, link: "", locked: entry.encrypted };
  }
}

/** 7-Zip lists each entry as lines of "Key = value", and then an empty line. */
export async function* list7z(job: Job, source: Source, realNames?: Map<number, string>): AsyncGenerator<ListedEntry> {
  let fields: Record<string, string> = {};
  let index = 0;
  for await (const line of lines(sevenZip(job, source, "l", "-slt", "-ba", "-sccUTF-8"))) {
    const [, key, value = ""] = /^(?:Enter password:)?(\w+) = (.*)$/s.exec(line) ?? [];
    if (key) fields[key] = value;
    if (line !== "" || fields.Path === undefined) continue;
    const { Path, Attributes = "", Modified = "", Size, Encrypted, Folder } = fields;
    const time = Date.parse(`${Modified.slice(0, 19).replace(" ", "T")}Z`);
    yield {
      name: realNames?.get(index) ?? Path,
      ...kindAndMode(unixModeOf(Attributes), Folder === "+" || /^[A-Z]*D/.test(Attributes)),
      mtime: Math.floor((Number.isNaN(time) ? Date.now() : time) / 1000),
      size: Number(Size) || 0,
      link: "",
      locked: Encrypted === "+",
    };
    fields = {};
    index++;
  }
}

/** Refuses what the listing already shows to be locked or too large, and returns the size of all bodies. */
async function checkListing(job: Job, source: Source, listing: AsyncIterable<ListedEntry>): Promise<number> {
  let count = 0;
  let bytes = 0;
  for await (const { size, locked } of listing) {
    if (locked && source.password === undefined) throw lockedOut(source);
    bytes += size;
    checkSize(job.settings, bytes);
    checkCount(job.settings, count++);
  }
  return bytes;
}

export async function* readWithSevenZip(job: Job, source: Source): AsyncGenerator<Member> {
  const readName = nameReader(source.nameEncoding, ZIP_NAME_FALLBACK);
  const realNames = source.format === "7z" ? await escapedNames(job) : undefined;
  // The entries are listed twice, so that they need not be held in memory.
  const list = () => (source.format === "7z" ? list7z(job, source, realNames) : listZip(job, source));
  const total = await checkListing(job, source, list());

  let done = 0;
  const reader = byteReader(sevenZip(job, source, "x", "-so"));
  async function* body(size: number): Bytes {
    for await (const chunk of reader.stream(size)) {
      yield chunk;
      done += chunk.length;
      job.progress(done / total);
    }
  }
  try {
    for await (const { locked: _, ...entry } of list()) {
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
