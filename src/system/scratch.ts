import { chmodSync, lstatSync, mkdirSync, mkdtempSync, readdirSync, statfsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { ConvertdError, errnoOf } from "../core/errors";
import { MB } from "../core/units";

/** Working folders for jobs and workers. It lies beside the disk store, so files move between them without a copy. */
export type Scratch = {
  root: string;
  create(prefix: string): string;
};

function makeWritable(folder: string): void {
  chmodSync(folder, 0o700);
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    if (entry.isDirectory()) makeWritable(join(folder, entry.name));
  }
}

/** Also removes a tree in which an engine left folders that their owner may not write to. */
export async function removeTree(path: string): Promise<void> {
  try {
    await rm(path, { recursive: true, force: true });
  } catch (error) {
    if (!["EACCES", "EPERM", "ENOTEMPTY"].includes(errnoOf(error) ?? "")) throw error;
    makeWritable(path);
    await rm(path, { recursive: true, force: true });
  }
}

/** Empties `root` of what an earlier process left. */
export async function openScratch(root: string): Promise<Scratch> {
  await removeTree(root);
  mkdirSync(root, { recursive: true, mode: 0o700 });
  return { root, create: (prefix) => mkdtempSync(join(root, `${prefix}-`)) };
}

/** The size of a file that an engine wrote. A link is refused: outside the sandbox it could lead anywhere. */
export function producedSize(path: string): number {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile()) throw new ConvertdError("engine_failed", "The engine wrote no result.");
  return stats.size;
}

function freeBytes(folder: string): number {
  const { blocks, bavail, bsize } = statfsSync(folder);
  // Some network and FUSE file systems state no size.
  return blocks === 0 ? Number.POSITIVE_INFINITY : bavail * bsize;
}

/** After "no space left", tells whether the disk is the cause. If not, the engine filled the sandbox's own small /tmp. */
export function isNearlyFull(folder: string): boolean {
  return freeBytes(folder) < 4096 * MB;
}

/** Some engines ignore a failed write and others blame the input, so call this before trusting what one reports. */
export function requireRoom(folder: string): void {
  if (freeBytes(folder) < MB) throw new ConvertdError("storage_unavailable", "The server's disk is full.");
}
