import { rm, statfs, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { ConvertdError, errnoOf } from "../core/errors";
import { MB } from "../core/units";

/** A disk that has filled up seldom shows zero, because each write that fails gives its bytes back. */
const LEAST_FREE_BYTES = 16 * MB;

function diskFull(): ConvertdError {
  return new ConvertdError("storage_unavailable", "The server's disk is full.", { outage: "disk_full" });
}

async function requireFreeSpace(folder: string): Promise<void> {
  const space = await statfs(folder).catch((error) => (errnoOf(error) === "ENOENT" ? null : Promise.reject(error)));
  // Some network and FUSE file systems state no size.
  if (space && space.blocks > 0 && space.bavail * space.bsize < LEAST_FREE_BYTES) throw diskFull();
}

/** Only a write shows a used-up quota, a lack of inodes, or a disk that has turned read-only. */
async function requireWritable(folder: string): Promise<void> {
  const path = join(folder, `check-${crypto.randomUUID()}`);
  try {
    await writeFile(path, "\n");
  } catch (error) {
    if (errnoOf(error) === "ENOSPC" || errnoOf(error) === "EDQUOT") throw diskFull();
    if (errnoOf(error) !== "EROFS") throw error;
    throw new ConvertdError("storage_unavailable", "The server's disk is read-only.", { outage: "read_only" });
  } finally {
    await rm(path, { force: true }).catch(() => undefined);
  }
}

/** Throws unless there is room to work. `others` may be mounts of their own, and need not exist. */
export async function checkDisk(scratchRoot: string, others: readonly string[]): Promise<void> {
  await Promise.all([scratchRoot, ...others].map(requireFreeSpace));
  await requireWritable(scratchRoot);
}
