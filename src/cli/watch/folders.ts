import { closeSync, constants, fstatSync, openSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ConvertdError } from "../../core/errors";
import { tryLock } from "../../system/file-calls";
import { note } from "../files/report";
import { entryAt, makeFolder } from "./disk";

/** In the watched folder: the lock, the journal, and each input while its results are given out. */
export const STATE_FOLDER = ".convertd-watch";
/** In the output folder: results that are not yet given out. From there, one rename makes each appear. */
export const STAGING_FOLDER = ".convertd-results";
export const DONE_FOLDER = "done";
export const FAILED_FOLDER = "failed";

const O_CLOEXEC = 0o2000000;
/** A watcher that was just killed holds its lock for a moment longer. */
const LOCK_TRIES = 10;
const LOCK_PAUSE_MS = 50;

/** The paths are absolute, and hold no links. */
export type Folders = Disposable & {
  input: string;
  output: string;
  state: string;
  staging: string;
  /** Throws while either folder is away. */
  requirePresent(): void;
  /** Whether the lock is still on the file that other watchers would find. A share that is mounted again has lost it. */
  isLocked(): boolean;
  /** Throws `already_exists` if another watcher has the folder. */
  lock(): Promise<void>;
};

/**
 * A share that is unmounted leaves an empty folder on another file system, where results would be lost from sight.
 * One that is mounted again may have a new device number too, and is known by our own folder in it.
 */
function presenceCheck(root: string, ownFolder: string): () => void {
  let device = statSync(root).dev;
  return () => {
    const now = entryAt(root)?.dev;
    if (now === undefined || (now !== device && !entryAt(ownFolder))) {
      throw new ConvertdError("storage_unavailable", `${root} is gone, or is no longer the file system that it was.`);
    }
    device = now;
    if (!makeFolder(ownFolder)) throw new ConvertdError("storage_unavailable", `${ownFolder} is not a folder.`);
  };
}

export function openFolders(input: string, output: string): Folders {
  const state = join(input, STATE_FOLDER);
  const staging = join(output, STAGING_FOLDER);
  const lockFile = join(state, "lock");
  const checks = [presenceCheck(input, state), presenceCheck(output, staging)];
  let held: { descriptor: number; dev: number; ino: number } | undefined;

  function unlock(): void {
    const descriptor = held?.descriptor;
    held = undefined;
    if (descriptor !== undefined) closeSync(descriptor);
  }

  async function lock(): Promise<void> {
    unlock();
    const descriptor = openSync(lockFile, constants.O_RDWR | constants.O_CREAT | constants.O_NOFOLLOW | O_CLOEXEC);
    for (let tries = 0; tries < LOCK_TRIES; tries++) {
      const answer = tryLock(descriptor);
      if (answer === "unsupported") note(`${input} has no file locks, so a second watcher on it would go unnoticed.`);
      if (answer !== "busy") {
        const { dev, ino } = fstatSync(descriptor);
        held = { descriptor, dev, ino };
        return;
      }
      await sleep(LOCK_PAUSE_MS);
    }
    closeSync(descriptor);
    throw new ConvertdError("already_exists", `Another convertd is watching ${input}.`);
  }

  return {
    input,
    output,
    state,
    staging,
    requirePresent() {
      for (const check of checks) check();
    },
    isLocked() {
      const file = entryAt(lockFile);
      return held !== undefined && file?.dev === held.dev && file.ino === held.ino;
    },
    lock,
    [Symbol.dispose]: unlock,
  };
}
