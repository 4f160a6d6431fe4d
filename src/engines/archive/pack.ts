import { chmod, lutimes, mkdir, symlink } from "node:fs/promises";
import { dirname, join } from "node:path";
import { ConvertdError, errnoOf } from "../../core/errors";
import { run } from "../../system/run";
import { drain, fileBytes, fileRange, save } from "./bytes";
import type { Entry, Member } from "./entry";
import { commandOf, type Job, packingFailed, piped } from "./programs";
import { checkSize } from "./rules";
import { writeTar } from "./tar-write";

/** A checked tar on disk, with the last entry of each name. Hard links have become copies. */
export type Spool = { path: string; entries: Map<string, Entry & { offset: number }>; isFlat: boolean };

type Progress = (fraction: number) => void;

export async function spoolMembers(
  { task, settings }: Job,
  members: AsyncIterable<Member>,
  path: string,
): Promise<Spool> {
  const spool: Spool = { path, entries: new Map(), isFlat: true };
  let [bytes, copies] = [0, 0];
  const tar = writeTar(members, (entry, offset) => {
    const original = entry.kind === "hardlink" ? spool.entries.get(entry.link) : undefined;
    if (original || spool.entries.has(entry.name)) spool.isFlat = false;
    if (original) copies++;
    bytes += (original ?? entry).size;
    checkSize(settings, bytes);
    spool.entries.set(entry.name, original ? { ...original, name: entry.name } : { ...entry, offset });
  });
  await save(path, tar, task.signal);
  if (copies) task.warn("hard_links_copied", `A ${task.target} has no hard links. Stored as copies: ${copies}.`);
  return spool;
}

async function* flatMembers({ path, entries }: Spool): AsyncGenerator<Member> {
  for (const entry of entries.values()) yield { entry, body: fileRange(path, entry.offset, entry.size) };
}

async function packWithBsdtar(job: Job, spool: Spool, progress: Progress): Promise<void> {
  const { workDir, output, options, signal, target } = job.task;
  const path = spool.isFlat ? spool.path : join(workDir, "flat.tar");
  if (!spool.isFlat) await save(path, writeTar(flatMembers(spool)), signal);
  const command = ["bsdtar", "-cf", output, "--format", target === "zip" ? "zip" : "7zip"];
  const input =
    options.password === undefined
      ? { command: [...command, "@-"], feed: fileBytes(path, progress) }
      : {
          command: [...command, "--options", "zip:encryption=aes256", `@${path}`],
          stdin: { text: `${options.password}\n` },
        };
  await drain(piped(job, { ...input, write: [workDir], fault: packingFailed }));
}

const readableMode = ({ kind, mode }: Entry): number => mode | (kind === "folder" ? 0o500 : 0o400);

/** No entry lies below a link, as `checked` has refused those. */
async function writeTree({ task }: Job, spool: Spool, root: string, progress: Progress): Promise<void> {
  await mkdir(root);
  let [made, done] = [root, 0];
  for await (const { entry, body } of flatMembers(spool)) {
    task.signal.throwIfAborted();
    const path = join(root, entry.name);
    const folder = entry.kind === "folder" ? path : dirname(path);
    if (folder !== made) await mkdir(folder, { recursive: true, mode: 0o755 });
    made = folder;
    if (entry.kind === "symlink") await symlink(entry.link, path);
    else if (entry.kind === "file" && body) await save(path, body, task.signal);
    progress(++done / spool.entries.size);
  }
  for (const entry of spool.entries.values()) {
    const [path, time] = [join(root, entry.name), new Date(entry.mtime * 1000)];
    if (entry.kind !== "symlink") await chmod(path, readableMode(entry));
    if (!Number.isNaN(time.getTime())) await lutimes(path, time, time);
  }
}

/** bsdtar needs no tree on disk, but only 7-Zip encrypts a 7z and compresses it on several cores. */
export async function pack(job: Job, spool: Spool, progress: Progress): Promise<void> {
  const { task, context } = job;
  const { password } = task.options;
  const unreadable = spool.entries.values().some((entry) => readableMode(entry) !== entry.mode);
  if (task.target === "zip" || (unreadable && password === undefined)) return packWithBsdtar(job, spool, progress);
  if (unreadable) task.warn("modes_changed", "Entries that their owner could not read were made readable.");
  const root = join(task.workDir, "tree");
  await writeTree(job, spool, root, (fraction) => progress(fraction / 4)).catch((error: unknown) => {
    if (errnoOf(error) !== "ENAMETOOLONG") throw error;
    throw new ConvertdError("unsupported_input", "A name is too long to pack as 7z. Convert to zip or tar.");
  });
  const lock = password === undefined ? [] : ["-p", "-mhe=on"];
  let done = 0;
  const { code, stderr } = await run(context.launcher, {
    command: commandOf(
      job,
      "7zz",
      "a",
      "-t7z",
      "-snl",
      "-bb1",
      "-md=16m",
      `-mmt=${Math.min(context.threads(), 8)}`,
      ...lock,
      task.output,
      ".",
    ),
    cwd: root,
    write: [task.workDir],
    stdin: { text: `${password ?? ""}\n`.repeat(2) },
    signal: task.signal,
    onLine(line) {
      if (line.startsWith("+ ")) progress(0.25 + 0.75 * Math.min(1, done++ / spool.entries.size));
    },
  });
  if (code !== 0) throw packingFailed(stderr);
}
