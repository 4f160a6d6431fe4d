import { chmod, lutimes, mkdir, rename, symlink } from "node:fs/promises";
import { dirname, join } from "node:path";
import { ConvertdError, errnoOf } from "../../../core/errors";
import { run } from "../../../system/run";
import { save } from "../bytes";
import { type Entry, packingFailed } from "../entry";
import type { Job } from "../job";
import { commandFor } from "../programs";
import { type Spool, spooledMembers } from "./spool";

// 7-Zip packs only what lies on disk, so the tree is written out first.

const TREE_SHARE = 0.25;
const MAX_THREADS = 8;

function readableMode({ kind, mode }: Entry): number {
  return mode | (kind === "folder" ? 0o500 : 0o400);
}

export function hasUnreadableEntries(spool: Spool): boolean {
  return spool.entries.values().some((entry) => readableMode(entry) !== entry.mode);
}

/** No entry lies below a link, as `checked` has refused those. */
async function writeTree(job: Job, spool: Spool, root: string): Promise<void> {
  await mkdir(root);
  let lastFolder = root;
  let done = 0;
  for await (const { entry, body } of spooledMembers(spool)) {
    const path = join(root, entry.name);
    const folder = entry.kind === "folder" ? path : dirname(path);
    if (folder !== lastFolder) await mkdir(folder, { recursive: true, mode: 0o755 });
    lastFolder = folder;
    if (entry.kind === "symlink") await symlink(entry.link, path);
    else if (entry.kind === "file" && body) await save(path, body);
    job.progress((TREE_SHARE * ++done) / spool.entries.size);
  }
  // Writing into a folder changes its time, so modes and times come last.
  for (const entry of spool.entries.values()) {
    const path = join(root, entry.name);
    const time = new Date(entry.mtime * 1000);
    if (entry.kind !== "symlink") await chmod(path, readableMode(entry));
    if (!Number.isNaN(time.getTime())) await lutimes(path, time, time);
  }
}

export async function packWithSevenZip(job: Job, spool: Spool, password: string | undefined): Promise<void> {
  if (hasUnreadableEntries(spool)) {
    job.warn("modes_changed", "Entries that their owner could not read were made readable.");
  }
  const root = join(job.folder, "tree");
  await writeTree(job, spool, root).catch((error: unknown) => {
    if (errnoOf(error) !== "ENAMETOOLONG") throw error;
    throw new ConvertdError("unsupported_input", "A name is too long to pack as 7z. Convert to zip or tar.");
  });

  // 7-Zip would add this extension to a path without one.
  const result = `${job.output}.7z`;
  const flags = ["-t7z", "-snl", "-bb1", "-md=16m", `-mmt=${Math.min(job.threads, MAX_THREADS)}`];
  const lockFlags = password === undefined ? [] : ["-p", "-mhe=on"];
  let done = 0;
  const { code, stderr } = await run(job.launcher, {
    command: [...commandFor("7zz", job.threads), "a", ...flags, ...lockFlags, result, "."],
    cwd: root,
    // Some versions ask for the password twice.
    stdin: { text: `${password ?? ""}\n`.repeat(2) },
    onLine(line) {
      if (line.startsWith("+ ")) job.progress(TREE_SHARE + (1 - TREE_SHARE) * Math.min(1, done++ / spool.entries.size));
    },
  });
  if (code !== 0) throw packingFailed(stderr);
  await rename(result, job.output);
}
