import { ConvertdError } from "../../core/errors";
import { lines } from "../../system/lines";
import { run } from "../../system/run";
import { byteReader } from "./bytes";
import { type Bytes, corrupt, kindAndMode, type Member, nameReader } from "./entry";
import { commandOf, type Job, piped } from "./programs";
import { checkCount, checkSize, MAX_PATH_BYTES } from "./rules";
import { type Listed, listZip } from "./zip-directory";

const ESCAPES: Record<string, string> = { a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };

function lockedOut({ task }: Job): ConvertdError {
  return task.inputPassword === undefined
    ? new ConvertdError("password_required", "The archive is locked. Send its password as input_password.")
    : new ConvertdError("wrong_password", "input_password does not open the archive.");
}

/** 7-Zip asks for the password on standard input if it needs one. */
function sevenZip(job: Job, ...args: string[]): Bytes {
  const { input, source, inputPassword } = job.task;
  return piped(job, {
    command: commandOf(job, "7zz", ...args, `-t${source}`, input),
    read: [input],
    stdin: { text: `${inputPassword ?? ""}\n` },
    fault(stderr) {
      if (/^ERROR: Unsupported Method/m.test(stderr)) {
        return new ConvertdError("unsupported_input", "The archive uses a compression method that 7-Zip cannot read.");
      }
      if (/^ERROR: Wrong password|encrypted (?:file|archive)\. Wrong password/m.test(stderr)) return lockedOut(job);
      return corrupt("its data does not pass 7-Zip's checks", stderr);
    },
  });
}

/** 7-Zip lists a line break as "_". bsdtar has the real name, by position, unless the names are encrypted. */
async function escapedNames(job: Job): Promise<Map<number, string>> {
  const { input, signal } = job.task;
  const names = new Map<number, string>();
  let index = 0;
  await run(job.context.launcher, {
    command: ["bsdtar", "-tf", input],
    read: [input],
    signal,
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

async function* list7z(job: Job, realNames: Map<number, string>): AsyncGenerator<Listed> {
  let fields: Record<string, string> = {};
  let index = 0;
  for await (const line of lines(sevenZip(job, "l", "-slt", "-ba", "-sccUTF-8"))) {
    const [, key, value = ""] = /^(?:Enter password:)?(\w+) = (.*)$/s.exec(line) ?? [];
    if (key) fields[key] = value;
    if (line !== "" || fields.Path === undefined) continue;
    const { Path, Attributes = "", Modified = "", Size, Encrypted, Folder } = fields;
    const time = Date.parse(`${Modified.slice(0, 19).replace(" ", "T")}Z`);
    yield {
      name: realNames.get(index++) ?? Path,
      ...kindAndMode(unixModeOf(Attributes), Folder === "+" || /^[A-Z]*D/.test(Attributes)),
      mtime: Math.floor((Number.isNaN(time) ? Date.now() : time) / 1000),
      size: Number(Size) || 0,
      link: "",
      locked: Encrypted === "+",
    };
    fields = {};
  }
}

/** 7-Zip writes all bodies to one stream, which the listing divides, so it never touches the disk. */
export async function* readWithSevenZip(job: Job, progress: (fraction: number) => void): AsyncGenerator<Member> {
  const { task, settings } = job;
  const readName = nameReader(task.options.name_encoding, "cp437");
  const realNames = task.source === "7z" ? await escapedNames(job) : undefined;
  const list = (): AsyncGenerator<Listed> => (realNames ? list7z(job, realNames) : listZip(task.input, readName));
  let [count, total, done] = [0, 0, 0];
  for await (const { size, locked } of list()) {
    if (locked && task.inputPassword === undefined) throw lockedOut(job);
    total += size;
    checkSize(settings, total);
    checkCount(settings, count++);
  }
  const reader = byteReader(sevenZip(job, "x", "-so"));
  async function* body(size: number): Bytes {
    for await (const chunk of reader.stream(size)) {
      yield chunk;
      done += chunk.length;
      progress(done / total);
    }
  }
  try {
    for await (const { locked: _, ...entry } of list()) {
      if (entry.kind !== "symlink") yield { entry, body: body(entry.size) };
      else if (entry.size > MAX_PATH_BYTES) throw corrupt("a link's target is too long");
      else yield { entry: { ...entry, size: 0, link: readName(await reader.take(entry.size)) } };
    }
    for await (const chunk of reader.rest()) if (chunk.length > 0) throw corrupt("it holds more than it lists");
  } finally {
    await reader.close();
  }
}
