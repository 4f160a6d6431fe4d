import { readFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { ConvertdError } from "../../core/errors";
import { note } from "../files/report";
import type { Watch } from "./context";
import { entryAt, flush, makeFolder, mirrorFolder, moveIfFree, moveToFreeName, writeWhole } from "./disk";
import { DONE_FOLDER, FAILED_FOLDER } from "./folders";
import type { Entry, Verdict } from "./journal";
import { numbered, onDisk, readable } from "./names";
import { giveOutResults, isStaged, removeStage } from "./results";
import { readInput } from "./snapshot";

// The end of an entry. Each step can be repeated, and what lies on the disk tells which are still to do.

/** The text file that goes beside an input, for people who see the folder and not the log. */
function noteFor({ error, warnings }: Verdict): { ending: string; text: string } | undefined {
  const text = (error ? [error] : warnings).map(({ code, message }) => `${message} (${code})\n`).join("");
  return text === "" ? undefined : { ending: error ? ".error.txt" : ".warnings.txt", text };
}

async function holdsText(path: string, text: string): Promise<boolean> {
  const file = entryAt(path);
  if (!file?.isFile() || file.size !== Buffer.byteLength(text)) return false;
  return (await readFile(onDisk(path), "utf8")) === text;
}

function shelfFor({ folders }: Watch, entry: Entry, verdict: Verdict): string {
  const root = join(folders.input, verdict.error ? FAILED_FOLDER : DONE_FOLDER);
  if (!makeFolder(root)) throw new ConvertdError("storage_unavailable", `${root} is a file or a link, not a folder.`);
  return mirrorFolder(root, dirname(entry.path));
}

/** Moves the held input to `folder`. Its note is written first, so that it is never there without it. */
async function fileAway({ journal }: Watch, entry: Entry, verdict: Verdict, folder: string): Promise<string> {
  const remark = noteFor(verdict);
  for (let number = 1; ; number++) {
    const path = join(folder, numbered(basename(entry.path), number, remark?.ending));
    if (entryAt(path)) continue;
    if (remark && !(await holdsText(path + remark.ending, remark.text))) {
      if (entryAt(path + remark.ending)) continue;
      await writeWhole(path + remark.ending, journal.draftPath(entry), remark.text);
    }
    if (moveIfFree(journal.heldPath(entry), path)) return path;
  }
}

/** Returns a held input to where it was found, to be taken as a new file. */
export function putBack({ folders, journal }: Watch, entry: Entry): void {
  const folder = mirrorFolder(folders.input, dirname(entry.path));
  moveToFreeName(journal.heldPath(entry), join(folder, basename(entry.path)));
}

async function deliver(watch: Watch, entry: Entry): Promise<void> {
  const { folders, report } = watch;
  const { verdict } = entry;
  const input = readable(join(folders.input, entry.path));
  if (!verdict || (!verdict.error && !isStaged(folders, entry))) {
    note(`${input}: Its results were removed from ${folders.staging}, so it is converted again.`);
    return putBack(watch, entry);
  }
  const shelf = shelfFor(watch, entry, verdict);
  const outputs = await giveOutResults(folders, entry, verdict.results);
  await fileAway(watch, entry, verdict, shelf);
  const { warnings, error } = verdict;
  report({ inputs: [input], status: error ? "failed" : "completed", outputs, warnings, error });
  await flush(shelf);
}

/** Delivers the entry's results if its input is held, and otherwise drops them. Then nothing of the entry is left. */
export async function closeEntry(watch: Watch, entry: Entry): Promise<void> {
  const { folders, journal, converter, signal } = watch;
  folders.requirePresent();
  if (!entry.isClosing) await journal.save(entry, { isClosing: true });
  if (entryAt(journal.heldPath(entry))) await deliver(watch, entry);
  await removeStage(folders, entry);
  await converter.release(entry, signal);
  await journal.remove(entry);
}

/** For an entry that an earlier try left. Its input may have been taken in without the check that it had not changed. */
export async function resumeEntry(watch: Watch, entry: Entry): Promise<void> {
  const held = watch.journal.heldPath(entry);
  const isUnchecked = !entry.isClosing && entryAt(held) !== undefined;
  if (isUnchecked && (await readInput(held, watch.signal)) !== entry.sha256) putBack(watch, entry);
  await closeEntry(watch, entry);
}
