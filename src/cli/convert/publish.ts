import { lstatSync } from "node:fs";
import { link, mkdir, rename, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { ConvertdError } from "../../core/errors";

function requireFree(path: string, force: boolean): void {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (stats && !stats.isFile()) throw new ConvertdError("already_exists", `${path} exists, and is not a regular file.`);
  if (stats && !force) throw new ConvertdError("already_exists", `${path} exists. Add --force to replace it.`);
}

/** `write` fills a hidden file beside `path`, which takes that name only when it is complete. */
export async function publish<Result>(
  path: string,
  force: boolean,
  write: (partial: string) => Promise<Result>,
): Promise<Result> {
  requireFree(path, force);
  await mkdir(dirname(path), { recursive: true });
  const partial = join(dirname(path), `.convertd-${crypto.randomUUID()}.part`);
  try {
    const result = await write(partial);
    // A link cannot replace a file that appeared meanwhile. FAT and some network file systems have no links.
    await link(partial, path).catch(() => {
      requireFree(path, force);
      return rename(partial, path);
    });
    return result;
  } finally {
    await rm(partial, { force: true });
  }
}
