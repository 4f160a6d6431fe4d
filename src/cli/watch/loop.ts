import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import PQueue from "p-queue";
import { hasCode, messageOf } from "../../core/errors";
import { SECOND_MS } from "../../core/units";
import { note } from "../files/report";
import { attempt, forgetFailures, INTERRUPTIONS_TO_SUSPECT } from "./attempt";
import { type Backoff, createBackoff } from "./backoff";
import { resumeEntry } from "./close";
import type { Watch } from "./context";
import { entryAt } from "./disk";
import type { Entry } from "./journal";
import { readable } from "./names";
import { restAfter, scan } from "./scan";
import { hasRested, type Sighting, updateSightings } from "./sightings";
import { filesBeingWritten } from "./unfinished";

/** After a setback all work pauses, since the next file would probably meet the same. */
const LONGEST_PAUSE_SECONDS = 10;
/** The file itself waits longer, so that one that is stuck does not hold up the others. */
const LONGEST_RETRY_SECONDS = 60;

type Setback = { backoff: Backoff; message?: string };

const isEntry = (subject: Sighting | Entry): subject is Entry => "id" in subject;

/** Runs until the watcher is told to stop, and the work under way has ended. */
export async function runLoop(watch: Watch, assetPaths: ReadonlySet<string>): Promise<void> {
  const { folders, journal, timing, stopping } = watch;
  const queue = new PQueue({ concurrency: watch.converter.parallel });
  const pause = createBackoff(timing.poll, LONGEST_PAUSE_SECONDS);
  /** The paths that have work queued or under way. A path has one piece of work at a time. */
  const busy = new Set<string>();
  const setbacks = new WeakMap<Sighting | Entry, Setback>();
  let sightings = new Map<string, Sighting>();
  let isJournalLoaded = false;
  let said = new Set<string>();
  let restSeconds = 0;

  const shown = (path: string): string => readable(join(folders.input, path));

  function noteSetback(subject: Sighting | Entry, error: unknown): void {
    const setback = setbacks.get(subject) ?? { backoff: createBackoff(timing.poll, LONGEST_RETRY_SECONDS) };
    const message = messageOf(error);
    if (message !== setback.message) note(`${shown(subject.path)}: will be tried again: ${message}`);
    setbacks.set(subject, { ...setback, message });
    setback.backoff.fail();
    pause.fail();
  }

  function isDue(subject: Sighting | Entry): boolean {
    return !busy.has(subject.path) && (setbacks.get(subject)?.backoff.isOver() ?? true);
  }

  function start(subject: Sighting | Entry, work: () => Promise<void>): void {
    if (!isDue(subject)) return;
    busy.add(subject.path);
    void queue.add(async () => {
      try {
        if (stopping.aborted || !pause.isOver() || !folders.isLocked()) return;
        await work();
        pause.reset();
      } catch (error) {
        if (!stopping.aborted) noteSetback(subject, error);
      } finally {
        busy.delete(subject.path);
      }
    });
  }

  /** Whether the entry's input has left its place, by our doing or by someone else's. */
  function isLeftOver(entry: Entry): boolean {
    if (entry.isClosing || entryAt(journal.heldPath(entry))) return true;
    return !sightings.has(entry.path) && !entryAt(join(folders.input, entry.path))?.isFile();
  }

  /** An entry whose input is held must end before a new file at its path may start. */
  function isBlocked({ path }: Sighting): boolean {
    const entry = journal.openEntry(path);
    return entry !== undefined && entryAt(journal.heldPath(entry)) !== undefined;
  }

  function isSuspect({ path }: Sighting): boolean {
    return (journal.openEntry(path)?.interruptions ?? 0) >= INTERRUPTIONS_TO_SUSPECT;
  }

  function isAtRest(sighting: Sighting): boolean {
    return hasRested(sighting, Math.max(timing.settle, sighting.isDoubtful ? timing.patience : 0));
  }

  async function startFile(sighting: Sighting): Promise<void> {
    const runsAlone = isSuspect(sighting);
    if (runsAlone) await queue.onIdle();
    start(sighting, () => attempt(watch, sighting));
    if (runsAlone) await queue.onIdle();
  }

  /** While the lock was lost, another watcher may have changed the journal. */
  async function takeFolder(): Promise<void> {
    folders.requirePresent();
    if (!folders.isLocked()) {
      isJournalLoaded = false;
      await queue.onIdle();
      await folders.lock();
    }
    if (isJournalLoaded) return;
    await journal.load();
    await forgetFailures(watch);
    isJournalLoaded = true;
  }

  /** Starts all the work that is due, and returns what the operator should know. */
  async function look(): Promise<string[]> {
    await takeFolder();
    const listing = await scan(folders, assetPaths);
    const { files, remarks } = listing;
    restSeconds = restAfter(listing);
    sightings = updateSightings(sightings, files);
    const leftOver = journal.entries().filter((entry) => isDue(entry) && isLeftOver(entry));
    const ready = [...sightings.values()].filter((file) => isDue(file) && isAtRest(file) && !isBlocked(file));
    const beingWritten = ready.length > 0 ? filesBeingWritten(folders.input) : new Set<string>();
    const oldestFirst = [...leftOver, ...ready.sort((a, b) => a.since - b.since)];
    // What has met a setback goes last, so that the pause after its next one keeps nothing else from starting.
    const due = oldestFirst.sort((a, b) => Number(setbacks.has(a)) - Number(setbacks.has(b)));
    for (const subject of due) {
      if (isEntry(subject)) start(subject, () => resumeEntry(watch, subject));
      else if (!beingWritten.has(subject.path)) await startFile(subject);
      else remarks.push(`${shown(subject.path)} waits until the program that is writing it has closed it.`);
    }
    return remarks;
  }

  try {
    while (!stopping.aborted) {
      const remarks = await look().catch((error) => {
        if (hasCode(error, "already_exists")) throw error;
        return [`Waiting: ${messageOf(error)}`];
      });
      for (const remark of remarks) if (!said.has(remark)) note(remark);
      said = new Set(remarks);
      await sleep(Math.max(timing.poll, restSeconds) * SECOND_MS, undefined, { signal: stopping }).catch(
        () => undefined,
      );
    }
  } finally {
    await queue.onIdle();
  }
}
