import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import type { Result } from "../../app/runner";
import { ConvertdError, errnoOf } from "../../core/errors";
import { quoted } from "../../core/spelling";
import { isDiskFull } from "../../storage/failures";
import { isNamedAfterContent } from "../files/publish";
import { entryAt, flush, mirrorFolder, moveToFreeName } from "./disk";
import type { Folders } from "./folders";
import type { Entry } from "./journal";
import { isPlainPath, numbered, plainName } from "./names";

// Results wait in a hidden folder, and leave it by a rename. So a result that is no longer there has been given out,
// even if someone has since taken it from the output folder.

const stageOf = ({ staging }: Folders, { id }: Entry): string => join(staging, id);
const stagedPath = (stage: string, index: number): string => join(stage, `${index}.part`);
/** It tells a stage whose results are all given out from one that someone has emptied. */
const markerOf = (stage: string): string => join(stage, ".staged");

/** FAT and SMB refuse some characters. The file system is asked, so that other names stay as they are. */
async function nameThatFits(stage: string, name: string): Promise<string> {
  const safe = name.replace(/[<>:"|?*]/g, "_");
  if (safe === name) return name;
  const probe = join(stage, `.${[...new Set(name.match(/[<>:"|?*]/g))].join("")}`);
  try {
    await writeFile(probe, "");
    return name;
  } catch (error) {
    if (errnoOf(error) === "EINVAL" || errnoOf(error) === "ENOENT") return safe;
    throw error;
  }
}

async function saveEach(stage: string, results: Result[]): Promise<void> {
  for (const [index, result] of results.entries()) {
    await result.saveAs(stagedPath(stage, index));
    await flush(stagedPath(stage, index));
  }
}

async function saveTree(stage: string, results: Result[]): Promise<void> {
  const root = stagedPath(stage, 0);
  const draft = join(stage, "next.part");
  const folders = new Set([root]);
  await mkdir(root);
  for (const result of results) {
    const name = await nameThatFits(stage, result.name);
    const folder = mirrorFolder(root, dirname(name));
    await result.saveAs(draft);
    await flush(draft);
    moveToFreeName(draft, join(folder, basename(name)));
    folders.add(folder);
  }
  for (const folder of folders) await flush(folder);
}

export function removeStage(folders: Folders, entry: Entry): Promise<void> {
  return rm(stageOf(folders, entry), { recursive: true, force: true });
}

export function isStaged(folders: Folders, entry: Entry): boolean {
  return entryAt(markerOf(stageOf(folders, entry))) !== undefined;
}

/** Saves the results, and returns the paths that they want in the output folder. With `treeName`, they become one folder. */
export async function stageResults(
  folders: Folders,
  entry: Entry,
  results: Result[],
  treeName: string | undefined,
): Promise<string[]> {
  const unsafe = results.find(({ name }) => !isPlainPath(name));
  if (unsafe) {
    const message = `A result is named ${quoted(unsafe.name)}, which is not a path inside a folder.`;
    throw new ConvertdError("unsafe_input", message);
  }
  folders.requirePresent();
  const stage = stageOf(folders, entry);
  await removeStage(folders, entry);
  try {
    await mkdir(stage);
    await writeFile(markerOf(stage), "");
    await (treeName === undefined ? saveEach(stage, results) : saveTree(stage, results));
    await flush(stage);
    await flush(folders.staging);
  } catch (error) {
    // The part that was saved would keep the room from smaller results.
    await removeStage(folders, entry);
    throw isDiskFull(error)
      ? new ConvertdError("storage_unavailable", `The disk of ${folders.output} is full.`)
      : error;
  }

  const paths: string[] = [];
  for (const name of treeName === undefined ? results.map(({ name }) => name) : [treeName]) {
    paths.push(await nameThatFits(stage, join(plainName(dirname(entry.path)), name)));
  }
  return paths;
}

async function haveSameBytes(a: string, b: string): Promise<boolean> {
  const other = entryAt(b);
  if (!other?.isFile() || other.size !== entryAt(a)?.size) return false;
  return (await readFile(a)).equals(await readFile(b));
}

/** Gives out those of `wanted` that are still staged, and returns where they went. */
export async function giveOutResults(folders: Folders, entry: Entry, wanted: string[]): Promise<string[]> {
  const waiting = wanted
    .map((path, index) => ({ path, staged: stagedPath(stageOf(folders, entry), index) }))
    .filter(({ staged }) => entryAt(staged))
    .map(({ path, staged }) => {
      const folder = mirrorFolder(folders.output, dirname(path), folders.input);
      return { staged, folder, name: basename(path) };
    });
  const { pictures = [], others = [] } = Object.groupBy(waiting, ({ name }) =>
    isNamedAfterContent(name) ? "pictures" : "others",
  );

  // A document's pictures go first, so that it never appears without them.
  const paths: string[] = [];
  for (const { staged, folder, name } of pictures) {
    const path = join(folder, name);
    paths.push((await haveSameBytes(staged, path)) ? path : moveToFreeName(staged, path));
  }
  // The parts of one input all get the same number.
  let number = 1;
  while (others.some(({ folder, name }) => entryAt(join(folder, numbered(name, number))))) number++;
  for (const { staged, folder, name } of others) paths.push(moveToFreeName(staged, join(folder, name), number));

  // Someone may already have taken a whole folder away.
  for (const folder of new Set(paths.map(dirname))) {
    await flush(folder).catch((error) => {
      if (errnoOf(error) !== "ENOENT") throw error;
    });
  }
  return paths;
}
