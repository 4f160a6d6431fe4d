import { basename, join } from "node:path";
import type { StepsTask, Watcher } from "../../app/runner";
import { ConvertdError } from "../../core/errors";
import { fileSource } from "../../core/file-source";
import { removeTree } from "../../system/scratch";
import { stemOf } from "../files/destinations";
import { UNDECLARED_MIME } from "../files/inputs";
import { note } from "../files/report";
import { requireSuited, shapeOf } from "../files/step-list";
import { isFaultOfFile, SpentJob } from "./blame";
import { closeEntry, putBack } from "./close";
import type { Watch } from "./context";
import { entryAt, moveIfFree } from "./disk";
import type { Entry, Verdict } from "./journal";
import { plainName, readable } from "./names";
import { stageResults } from "./results";
import { stampOf } from "./scan";
import { confirmBytes, hasRested, type Sighting } from "./sightings";
import { readInput, UNREADABLE } from "./snapshot";
import { looksUnfinished } from "./unfinished";

// One try at one file. A copy is converted while the file stays in its place, where a writer that has only paused can go
// on. The results count only if the file still has the same bytes afterwards.

/** After so many interruptions a file is converted alone, so that its neighbours are not blamed for what it does. */
export const INTERRUPTIONS_TO_SUSPECT = 2;
const INTERRUPTIONS_TO_FAIL = 6;

/** The copy of an input, in a working folder of its own. */
type Copy = { folder: string; path: string };

async function convertCopy(watch: Watch, entry: Entry, copy: Copy): Promise<Verdict> {
  const { recipe, catalog, converter, signal } = watch;
  const { steps, assets, preserveMetadata, password } = recipe;
  if (entry.sha256 === UNREADABLE) throw new ConvertdError("unsupported_input", "The watcher may not read the file.");
  const { size } = Bun.file(copy.path);
  if (size === 0) throw new ConvertdError("unsupported_input", "The file is empty.");

  const name = plainName(basename(entry.path));
  const { mime } = await watch.detectType(fileSource(copy.path, size), UNDECLARED_MIME, name);
  const typed = { path: name, relative: name, mime };
  requireSuited(catalog, steps, typed);
  const treeName = shapeOf(catalog, steps, typed).format === undefined ? stemOf(name) : undefined;

  const inputs = [{ path: copy.path, name, mime, password }];
  const task: StepsTask = { kind: "steps", inputs, steps, assets, preserveMetadata };
  const verdict: Verdict = { results: [], warnings: [], error: null };
  const deliver: Watcher["deliver"] = async (results, warnings) => {
    verdict.results = await stageResults(watch.folders, entry, results, treeName);
    verdict.warnings = warnings;
  };
  await converter.run(entry, task, copy.folder, { signal, progress: () => undefined, deliver });
  return verdict;
}

function failure({ code, message }: ConvertdError): Verdict {
  return { results: [], warnings: [], error: { code, message } };
}

/** Writes down the results or the reason for failing. It throws whatever is not the file's fault. */
async function reachVerdict(watch: Watch, entry: Entry, copy: Copy): Promise<void> {
  const { journal } = watch;
  const { interruptions } = entry;
  if (interruptions >= INTERRUPTIONS_TO_FAIL) {
    const message = `The watcher crashed or was killed ${interruptions} times while it worked on this file.`;
    return journal.save(entry, { verdict: failure(new ConvertdError("engine_failed", message)) });
  }
  // The interruption is counted beforehand, and taken back if we are still here afterwards.
  await journal.save(entry, { interruptions: interruptions + 1 });
  let verdict: Verdict | undefined;
  try {
    verdict = await convertCopy(watch, entry, copy);
  } catch (error) {
    // The signal that stops the watcher may have reached its engines too.
    if (!isFaultOfFile(error) || watch.stopping.aborted) throw error;
    verdict = failure(error);
  } finally {
    entry.interruptions = interruptions;
    await journal.save(entry, { verdict });
  }
}

/** Moves the input out of its writer's reach, if it is still the file that was converted. Returns whether it did. */
async function takeIn(watch: Watch, entry: Entry, sighting: Sighting): Promise<boolean> {
  const path = join(watch.folders.input, entry.path);
  const held = watch.journal.heldPath(entry);
  if (!entryAt(path) || !confirmBytes(sighting, await readInput(path, watch.signal))) return false;
  const before = entryAt(path);
  if (!before || stampOf(before) !== sighting.stamp || !moveIfFree(path, held)) return false;
  const after = entryAt(held);
  if (after?.size === before.size && after.mtimeMs === before.mtimeMs) return true;
  putBack(watch, entry);
  return false;
}

/** Goes on with the entry that these bytes have, or makes one. */
async function entryFor(watch: Watch, path: string, sha256: string): Promise<Entry> {
  const earlier = watch.journal.openEntry(path);
  if (earlier?.sha256 === sha256) return earlier;
  // The loop closes it, so that this file need not wait for a server to delete the old job.
  if (earlier) await watch.journal.save(earlier, { isClosing: true });
  return { id: crypto.randomUUID(), path, sha256, interruptions: 0, isSent: false, isClosing: false };
}

/**
 * A file that has failed stays in its place for a while. A new start may have mended the cause, such as a wrong password,
 * so the file gets a new entry. One that kills the watcher keeps its verdict.
 */
export async function forgetFailures({ journal }: Watch): Promise<void> {
  for (const entry of journal.entries()) {
    if (!entry.verdict?.error || entry.interruptions >= INTERRUPTIONS_TO_FAIL) continue;
    if (!entry.isClosing && !entryAt(journal.heldPath(entry))) await journal.save(entry, { isClosing: true });
  }
}

async function attemptWith(watch: Watch, sighting: Sighting, copy: Copy): Promise<void> {
  const path = join(watch.folders.input, sighting.path);
  const hasHadPatience = hasRested(sighting, watch.timing.patience);
  const sha256 = await readInput(path, watch.signal, copy.path);
  if (!confirmBytes(sighting, sha256)) return;
  sighting.isDoubtful = !hasHadPatience && (sha256 === UNREADABLE || (await looksUnfinished(Bun.file(copy.path))));
  if (sighting.isDoubtful) return;

  const entry = await entryFor(watch, sighting.path, sha256);
  try {
    if (!entry.verdict) await reachVerdict(watch, entry, copy);
  } catch (error) {
    if (error instanceof SpentJob) await watch.journal.save(entry, { isClosing: true });
    throw error;
  }
  // A file that fails may only be half written.
  sighting.isDoubtful = Boolean(entry.verdict?.error) && !hasHadPatience;
  if (sighting.isDoubtful) return;

  if (await takeIn(watch, entry, sighting)) {
    // The next file at this path must rest too, even if it has the same size and times.
    sighting.stamp = "";
    await closeEntry(watch, entry);
  } else {
    note(`${readable(path)} changed or left while it was converted, so nothing is given out yet.`);
  }
}

export async function attempt(watch: Watch, sighting: Sighting): Promise<void> {
  watch.folders.requirePresent();
  // It may have changed or left while it waited for its turn.
  const file = entryAt(join(watch.folders.input, sighting.path));
  if (!file || stampOf(file) !== sighting.stamp) return;
  const folder = watch.scratch.create("file");
  try {
    await attemptWith(watch, sighting, { folder, path: join(folder, "input") });
  } finally {
    await removeTree(folder);
  }
}
