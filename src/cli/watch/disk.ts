import { lstatSync, mkdirSync, type Stats } from "node:fs";
import { open, rename, rm, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { errnoOf } from "../../core/errors";
import { renameIfFree } from "../../system/file-calls";
import { numbered, onDisk } from "./names";

// Writing and moving files so that a crash leaves each whole, and so that none replaces another.

/** Follows no link. Only a missing entry gives undefined: a share that fails to answer throws. */
export function entryAt(path: string): Stats | undefined {
  try {
    return lstatSync(onDisk(path));
  } catch (error) {
    if (errnoOf(error) === "ENOENT" || errnoOf(error) === "ENOTDIR") return undefined;
    throw error;
  }
}

/** Waits until a file, or a folder's list of names, is on the disk. */
export async function flush(path: string): Promise<void> {
  await using handle = await open(onDisk(path), "r");
  await handle.sync().catch((error) => {
    // Some network file systems cannot flush a folder.
    if (errnoOf(error) !== "EINVAL" && errnoOf(error) !== "ENOTSUP") throw error;
  });
}

/** Writes `path` by way of the file `draft`, which is on the same file system. */
export async function writeWhole(path: string, draft: string, text: string): Promise<void> {
  await rm(draft, { force: true });
  await writeFile(draft, text, { flag: "wx", flush: true });
  await rename(draft, onDisk(path));
  await flush(dirname(path));
}

export function moveIfFree(from: string, to: string): boolean {
  return renameIfFree(onDisk(from), onDisk(to));
}

/** Moves a file or folder to `wanted` or, if that is taken, to the next free name from `number` on. Returns that path. */
export function moveToFreeName(from: string, wanted: string, number = 1): string {
  for (; ; number++) {
    const path = join(dirname(wanted), numbered(basename(wanted), number));
    if (moveIfFree(from, path)) return path;
  }
}

/** Makes a folder whose parent exists. A link does not count as one, since it could lead anywhere. */
export function makeFolder(path: string): boolean {
  if (!entryAt(path)) {
    try {
      mkdirSync(onDisk(path));
    } catch (error) {
      if (errnoOf(error) !== "EEXIST") throw error;
    }
  }
  return entryAt(path)?.isDirectory() ?? false;
}

/** Makes the folders of `relative` under `root`. Where a file, a link or the folder `avoided` has a name, it takes the next. */
export function mirrorFolder(root: string, relative: string, avoided?: string): string {
  let parent = root;
  for (const part of relative.split("/").filter((part) => part !== ".")) {
    let path = join(parent, numbered(part, 1));
    for (let number = 2; path === avoided || !makeFolder(path); number++) path = join(parent, numbered(part, number));
    parent = path;
  }
  return parent;
}
