import { lstatSync } from "node:fs";
import { link, mkdir, readFile, rename, rm } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import PQueue from "p-queue";
import type { Result } from "../../app/runner";
import { ConvertdError } from "../../core/errors";
import { quoted } from "../../core/spelling";
import { identity } from "./inputs";

/** Where a job's results go. In a folder each keeps its name, unless `rename` gives another. */
export type Destination = { file: string } | { folder: string; rename?(name: string): string };

export type Publisher = {
  /** Throws if this path could not be written, so that a job can fail before its work is done. */
  check(path: string): void;
  /** Writes all the results or none, and returns their paths. `owner` names the job to one that wants the same path. */
  publish(results: readonly Result[], destination: Destination, owner: string, signal: AbortSignal): Promise<string[]>;
};

/** A result, the path that it will have, and the hidden file beside that path which holds it until then. */
type Placement = { result: Result; path: string; partial: string };

/** A picture that goes with Markdown is named after its content, so that documents with one logo can share a folder. */
export const isNamedAfterContent = (name: string): boolean => /(^|\/)image-[\da-f]{12}\.[a-z]+$/.test(name);

const mayBeShared = ({ result }: Placement): boolean => isNamedAfterContent(result.name);

async function isThereAlready({ path, partial }: Placement): Promise<boolean> {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile() || stats.size !== lstatSync(partial).size) return false;
  return (await readFile(path)).equals(await readFile(partial));
}

export function outputClash(path: string, rival?: string): ConvertdError {
  const clash = rival === undefined ? "is an input, which is never replaced" : `is also the output of ${rival}`;
  return new ConvertdError("already_exists", `${path} ${clash}. Name another output with -o.`);
}

/** A result's name comes from an archive or a server. Neither its parts nor a link on the way may lead out of `folder`. */
function pathInside(folder: string, name: string): string {
  const parts = name.split("/");
  if (name.includes("\0") || parts.some((part) => part === "" || part === "." || part === "..")) {
    throw new ConvertdError("unsafe_input", `A result is named ${quoted(name)}, which is not a path inside a folder.`);
  }
  let parent = folder;
  for (const part of parts.slice(0, -1)) {
    parent = join(parent, part);
    const stats = lstatSync(parent, { throwIfNoEntry: false });
    if (stats && !stats.isDirectory()) {
      throw new ConvertdError("already_exists", `${parent} is a link or a file, so ${quoted(name)} cannot go in it.`);
    }
  }
  return join(folder, name);
}

function place(results: readonly Result[], destination: Destination): Placement[] {
  if ("file" in destination && results.length !== 1) {
    const message = `There are ${results.length} results, and ${destination.file} names one file. End -o with "/" to name a folder.`;
    throw new ConvertdError("invalid_request", message);
  }
  return results.map((result) => {
    const path =
      "file" in destination
        ? destination.file
        : pathInside(destination.folder, destination.rename?.(result.name) ?? result.name);
    return { result, path, partial: join(dirname(path), `.convertd-${crypto.randomUUID()}.part`) };
  });
}

/** Writes the results of one command's jobs. Even with `force` it replaces none of `inputs`, and no other job's result. */
export function createPublisher(inputs: readonly string[], force: boolean): Publisher {
  const inputIdentities = new Set(inputs.map(identity));
  const owners = new Map<string, string>();
  const inTurn = new PQueue({ concurrency: 1 });

  function check(path: string): void {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (!stats) return;
    if (inputIdentities.has(identity(path))) throw outputClash(path);
    if (!stats.isFile()) throw new ConvertdError("already_exists", `${path} exists, and is not a regular file.`);
    if (!force) throw new ConvertdError("already_exists", `${path} exists. Add --force to replace it.`);
  }

  function claim(placements: readonly Placement[], owner: string): void {
    for (const { path } of placements) {
      const rival = owners.get(resolve(path));
      if (rival !== undefined) throw outputClash(path, rival);
      check(path);
    }
    for (const { path } of placements) owners.set(resolve(path), owner);
  }

  /** If one file cannot take its name, those that are new are removed again. */
  async function giveNames(placements: readonly Placement[]): Promise<void> {
    for (const { path } of placements) check(path);
    const created: string[] = [];
    try {
      for (const { path, partial } of placements) {
        const isNew = !lstatSync(path, { throwIfNoEntry: false });
        // A link cannot replace a file that appeared meanwhile. FAT and some network file systems have no links.
        await link(partial, path).catch(() => {
          check(path);
          return rename(partial, path);
        });
        if (isNew) created.push(path);
      }
    } catch (error) {
      for (const path of created) await rm(path, { force: true });
      throw error;
    }
  }

  /** Whether a picture can be shared shows only once its bytes are here, and the job before has named its files. */
  async function finish(placements: readonly Placement[], owner: string): Promise<void> {
    const needed: Placement[] = [];
    for (const each of placements) if (!mayBeShared(each) || !(await isThereAlready(each))) needed.push(each);
    claim(needed.filter(mayBeShared), owner);
    await giveNames(needed);
  }

  return {
    check,
    async publish(results, destination, owner, signal) {
      const placements = place(results, destination);
      const unshared = placements.filter((each) => !mayBeShared(each));
      claim(unshared, owner);
      const begun: string[] = [];
      try {
        for (const { result, partial } of placements) {
          signal.throwIfAborted();
          await mkdir(dirname(partial), { recursive: true });
          begun.push(partial);
          await result.saveAs(partial);
        }
        await inTurn.add(() => finish(placements, owner));
        return placements.map(({ path }) => path);
      } finally {
        for (const partial of begun) await rm(partial, { force: true });
      }
    },
  };
}
