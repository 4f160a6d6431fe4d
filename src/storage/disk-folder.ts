import { randomUUID } from "node:crypto";
import { closeSync, fsync, mkdirSync, openSync, readdirSync, rmSync, statSync, unlinkSync } from "node:fs";
import { unlink } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { errnoOf } from "../core/errors";
import { groupFlush } from "../core/group-flush";
import { startWriting } from "./disk-write-ahead";

export type DiskFolder = {
  objects: string;
  pathOf(object: string): string;
  /** An empty file that exists while the object's upload URL may be used. It outlives a restart. */
  reservationOf(object: string): string;
  /** Flushes the entries of `objects`. */
  flushEntries(): Promise<void>;
  /** A new path for a file that is still being written. */
  newPartial(): string;
};

/** A key never becomes a path, so it cannot leave the root, be too long, or leave folders behind. */
export function objectName(key: string): string {
  return Bun.SHA256.hash(key, "hex");
}

export function openDiskFolder(root: string): DiskFolder {
  const objects = join(root, "objects");
  const partials = join(root, "partial");
  for (const folder of [objects, partials]) mkdirSync(folder, { recursive: true, mode: 0o700 });
  // An admin command may open the folder while the server is receiving into it.
  for (const name of readdirSync(partials)) {
    if (!isAnotherProcess(Number.parseInt(name, 10))) rmSync(join(partials, name), { force: true, recursive: true });
  }
  return {
    objects,
    pathOf: (object) => join(objects, object),
    reservationOf: (object) => join(objects, `${object}.reserved`),
    flushEntries: groupFlush(() => flush(objects)),
    newPartial: () => join(partials, `${process.pid}-${randomUUID()}`),
  };
}

function isAnotherProcess(pid: number): boolean {
  // In a container, the killed server had the same id as this one.
  if (!(pid > 0) || pid === process.pid) return false;
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errnoOf(error) === "EPERM";
  }
}

async function unlessMissing<T>(call: Promise<T>): Promise<T | null> {
  try {
    return await call;
  } catch (error) {
    if (errnoOf(error) === "ENOENT") return null;
    throw error;
  }
}

export async function sizeOf(path: string): Promise<number | null> {
  return statSync(path, { throwIfNoEntry: false })?.size ?? null;
}

/** For a file that is empty or has another name too. No blocks are freed, so this needs no trip to the thread pool. */
export function removeName(path: string): boolean {
  try {
    unlinkSync(path);
    return true;
  } catch (error) {
    if (errnoOf(error) === "ENOENT") return false;
    throw error;
  }
}

/** Returns whether there was a file to remove. */
export async function removeFile(path: string): Promise<boolean> {
  return (await unlessMissing(unlink(path))) !== null;
}

/** Flushes a file, or a folder's entries, to the disk. */
export async function flush(path: string): Promise<void> {
  // Opening and closing wait for no disk, and each trip to the thread pool costs more than they do.
  const descriptor = openSync(path, "r");
  try {
    startWriting(descriptor);
    await promisify(fsync)(descriptor);
  } finally {
    closeSync(descriptor);
  }
}
