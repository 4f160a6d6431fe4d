import { constants, type Stats } from "node:fs";
import { access, lstat, readdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { errnoOf, messageOf } from "../../core/errors";
import { DONE_FOLDER, FAILED_FOLDER, type Folders, STATE_FOLDER } from "./folders";
import { isIgnored, nameFromBytes, onDisk, readable } from "./names";

/** `path` is inside the watched folder. */
export type Found = { path: string; stamp: string };

/** `remarks` say what was left alone, and why. `visited` counts the files and folders that were looked at. */
export type Listing = { files: Found[]; remarks: string[]; visited: number };

const REST_SECONDS_PER_VISIT = 0.001;
const LONGEST_REST_SECONDS = 30;

/** The least pause before the next scan. A large tree is looked at less often, so that an idle watcher stays cheap. */
export function restAfter({ visited }: Listing): number {
  return Math.min(visited * REST_SECONDS_PER_VISIT, LONGEST_REST_SECONDS);
}

/** Changes whenever the file does. Its times are only ever compared with themselves, so no clock need be right. */
export function stampOf({ size, mtimeMs, ctimeMs }: Stats): string {
  return `${size} ${mtimeMs} ${ctimeMs}`;
}

function isWritable(folder: string): Promise<boolean> {
  return access(onDisk(folder), constants.W_OK).then(
    () => true,
    // A folder that has just gone is no cause for a remark.
    (error) => errnoOf(error) === "ENOENT",
  );
}

/** Each of these would be converted, and then could not be moved to done/. They would also hold up the other files. */
async function withoutUnmovable(input: string, { files, remarks, visited }: Listing): Promise<Listing> {
  const closed = new Set<string>();
  for (const folder of new Set(files.map(({ path }) => dirname(path)))) {
    if (!(await isWritable(join(input, folder)))) closed.add(folder);
  }
  const remarkOn = (folder: string): string =>
    `The files in ${readable(join(input, folder))} wait until the watcher may write to that folder.`;
  return {
    files: files.filter(({ path }) => !closed.has(dirname(path))),
    remarks: [...remarks, ...[...closed].map(remarkOn)],
    visited,
  };
}

/** Lists the files to convert. Polling works alike on every file system. */
export async function scan({ input, output }: Folders, assets: ReadonlySet<string>): Promise<Listing> {
  const listing: Listing = { files: [], remarks: [], visited: 0 };
  const device = (await lstat(input)).dev;

  function leaveAlone(path: string, reason: string): void {
    listing.remarks.push(`${readable(join(input, path))} is left alone: ${reason}`);
  }

  async function visit(path: string, hasPartialTwin: boolean): Promise<void> {
    listing.visited++;
    const stats = await lstat(onDisk(join(input, path)));
    if (stats.isFile()) {
      // Firefox holds a download's name with an empty file.
      if (stats.size > 0 || !hasPartialTwin) listing.files.push({ path, stamp: stampOf(stats) });
    } else if (stats.isSymbolicLink()) leaveAlone(path, "It is a symbolic link.");
    else if (!stats.isDirectory()) leaveAlone(path, "It is not a regular file.");
    else if (stats.dev !== device) leaveAlone(path, "It is another file system, and needs a watcher of its own.");
    else await walk(path);
  }

  async function walk(folder: string): Promise<void> {
    const names = new Set((await readdir(onDisk(join(input, folder)), "buffer")).map(nameFromBytes).sort());
    if (folder !== "" && names.has(STATE_FOLDER)) return leaveAlone(folder, `It has its own ${STATE_FOLDER}.`);
    for (const name of names) {
      const path = join(folder, name);
      // A share may not tell capitals from small letters.
      const isOurs = [DONE_FOLDER, FAILED_FOLDER].includes(path.toLowerCase()) || join(input, path) === output;
      if (isOurs || isIgnored(name) || assets.has(join(input, path))) continue;
      await visit(path, names.has(`${name}.part`)).catch((error) => {
        if (errnoOf(error) !== "ENOENT") leaveAlone(path, messageOf(error));
      });
    }
  }

  await walk("");
  return withoutUnmovable(input, listing);
}
