import { constants, copyFile, realpath, rm, stat } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import { relativeNameProblem } from "../../catalog/file-names";
import { MINUTE_MS } from "../../core/units";
import { callerOf, ownWorkers } from "../../system/own-workers";
import { limitedTo, type Sandbox } from "../../system/sandbox";
import type { Scratch } from "../../system/scratch";
import type { ReferenceFunctions, References, Syntax } from "./worker";

// Finds the files beside a page that it needs. A sandboxed worker reads the addresses, and none of them is trusted here.

const LIMITS = { memoryMb: 2048, fileSizeMb: 1 };
const WARM = { jobs_per_worker: 1000, idle_seconds: 60 };

/** Stands for the page's folder. It is not the top, so that an address which climbs out of it can be told. */
const FOLDER_URL = "https://page.invalid/folder-of-the-page/";

export type Page = { path: string; syntax: Syntax; encoding?: string };

/** `name` is the file's path from the page's folder, as the page has it. `path` is its real one. */
export type NamedFile = { path: string; name: string };

export type ReferenceFinder = AsyncDisposable & {
  /** What the page, its style sheets and its frames name in its own folder and below. */
  filesNamedBy(page: Page, signal: AbortSignal): Promise<NamedFile[]>;
};

/** An address that starts with one slash is taken from the page's folder, as if that were the top of a site. */
function resolveAddress(address: string, base: string): string | undefined {
  const isFromTop = /^\s*\/(?!\/)/.test(address) && base.startsWith(FOLDER_URL);
  return (isFromTop ? URL.parse(`.${address.trim()}`, FOLDER_URL) : URL.parse(address, base))?.href;
}

function nameOf(url: string): string | undefined {
  if (!url.startsWith(FOLDER_URL)) return undefined;
  try {
    const name = decodeURIComponent(url.slice(FOLDER_URL.length).replace(/[?#].*/, ""));
    return relativeNameProblem(name) ? undefined : name;
  } catch {
    return undefined;
  }
}

/** Undefined unless it is a regular file that, with every link followed, still lies in the folder. */
async function realFileIn(folder: string, name: string): Promise<string | undefined> {
  try {
    const path = await realpath(join(folder, name));
    return !relative(folder, path).startsWith("../") && (await stat(path)).isFile() ? path : undefined;
  } catch {
    return undefined;
  }
}

export function createReferenceFinder({ sandbox, scratch }: { sandbox: Sandbox; scratch: Scratch }): ReferenceFinder {
  const workers = ownWorkers("references", { launcher: limitedTo(sandbox, LIMITS), scratch, threads: () => 1 }, WARM);
  const inSandbox = callerOf<ReferenceFunctions>(workers);

  async function read({ path, syntax, encoding }: Page, stop: AbortSignal): Promise<References> {
    const folder = scratch.create("page");
    const signal = AbortSignal.any([stop, AbortSignal.timeout(MINUTE_MS)]);
    try {
      const input = join(folder, "input");
      await copyFile(path, input, constants.COPYFILE_FICLONE);
      const caller = { signal, progress: () => undefined, warn: () => undefined };
      return await inSandbox("listReferences", caller, { input }, { syntax, encoding });
    } catch {
      stop.throwIfAborted();
      // The conversion meets the same file, and says what is wrong with it or what it lacks.
      return { references: [] };
    } finally {
      await rm(folder, { recursive: true, force: true });
    }
  }

  async function filesNamedBy(page: Page, signal: AbortSignal): Promise<NamedFile[]> {
    const folder = await realpath(dirname(page.path));
    const found = new Map<string, NamedFile>();
    const queued = new Set<string>();
    const toRead = [{ ...page, url: FOLDER_URL }];
    for (const source of toRead) {
      const { base, references } = await read(source, signal);
      const baseUrl = resolveAddress(base ?? "", source.url) ?? source.url;
      for (const { address, syntax } of references) {
        const url = resolveAddress(address, baseUrl) ?? "";
        const name = nameOf(url);
        const path = name && (await realFileIn(folder, name));
        if (!name || !path) continue;
        found.set(name, { path, name });
        // Through a link to its own folder one file has endless names, so each real file is read only once.
        if (!syntax || queued.has(path)) continue;
        queued.add(path);
        toRead.push({ path, syntax, url });
      }
    }
    return [...found.values()];
  }

  return { filesNamedBy, [Symbol.asyncDispose]: () => workers.close() };
}
