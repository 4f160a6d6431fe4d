import { copyFileSync, mkdirSync, renameSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { MAX_OUTPUTS } from "../../catalog/steps";
import { ConvertdError } from "../../core/errors";
import { save } from "./bytes";
import type { Members } from "./entry";
import type { Job } from "./job";
import { checkResultSize, checkSize, type Tally } from "./rules";

/** What macOS and Windows put in a folder or a zip without being asked. */
const SYSTEM_FILE = /(?:^|\/)(?:__MACOSX\/|\._[^/]*$|\.DS_Store$|Thumbs\.db$)/i;

type SavedFile = { path: string; size: number; mtime: number };

function checkFileCount(count: number): void {
  if (count <= MAX_OUTPUTS) return;
  const most = MAX_OUTPUTS.toLocaleString("en");
  throw new ConvertdError("limit_exceeded", `The archive holds more than ${most} files, the most that a job may make.`);
}

/** Saves every regular file under a number, so that no name from the archive becomes a path. Returns their names. */
export async function unpackFiles(job: Job, members: Members, tally: Tally): Promise<string[]> {
  const kept: (SavedFile & { name: string })[] = [];
  // A hard link may point to any earlier file, so system files are saved too.
  const saved = new Map<string, SavedFile>();
  let systemFiles = 0;
  let links = 0;
  let bytes = 0;

  for await (const { entry, body } of members) {
    if (entry.kind === "folder") continue;
    const original = entry.kind === "hardlink" ? saved.get(entry.link) : undefined;
    if (!body && !original) {
      links++;
      continue;
    }
    const { size, mtime } = original ?? entry;
    const file = { path: join(job.folder, `file-${kept.length + systemFiles}`), size, mtime };
    if (SYSTEM_FILE.test(entry.name)) systemFiles++;
    else kept.push({ ...file, name: entry.name });
    bytes += size;
    checkFileCount(kept.length);
    checkSize(job.settings, bytes);
    checkResultSize(job, size);
    if (original) copyFileSync(original.path, file.path);
    else if (body) await save(file.path, body);
    saved.set(entry.name, file);
  }

  if (kept.length === 0) {
    const others = systemFiles + links + tally.specials > 0 ? ", but for links, devices or a system's own files" : "";
    throw new ConvertdError("nothing_to_convert", `The archive holds no files${others}.`);
  }
  const dropped = links + tally.specials;
  if (dropped > 0) job.warn("entries_dropped", `Symbolic links, devices and FIFOs were left out: ${dropped}.`);
  if (systemFiles > 0) {
    const examples = "__MACOSX, ._*, .DS_Store and Thumbs.db";
    job.warn("system_files_dropped", `Files that macOS or Windows added (${examples}) were left out: ${systemFiles}.`);
  }

  mkdirSync(job.outputFolder, { recursive: true });
  for (const [position, { path, mtime }] of kept.entries()) {
    const time = new Date(mtime * 1000);
    if (!Number.isNaN(time.getTime())) utimesSync(path, time, time);
    renameSync(path, join(job.outputFolder, String(position)));
  }
  return kept.map(({ name }) => name);
}
