import { readdirSync, type Stats, statSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { ConvertdError } from "../../core/errors";
import { fileSource } from "../../core/file-source";
import type { DetectType } from "../../core/inspection";

export type Input = {
  path: string;
  /** Where it goes under an output folder. */
  relative: string;
  fromFolder: boolean;
  /** Why a folder could not be listed. */
  error?: unknown;
};

export function statOf(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

function walk(root: string, relative: string, excluded: string | undefined): Input[] {
  const folder = join(root, relative);
  try {
    return readdirSync(folder, { withFileTypes: true })
      .filter(({ name }) => !name.startsWith("."))
      .sort((a, b) => (a.name < b.name ? -1 : 1))
      .flatMap((entry) => {
        const [path, inner] = [join(folder, entry.name), join(relative, entry.name)];
        if (!entry.isDirectory()) return [{ path, relative: inner, fromFolder: true }];
        return resolve(path) === excluded ? [] : walk(root, inner, excluded);
      });
  } catch (error) {
    return [{ path: folder, relative, fromFolder: true, error }];
  }
}

/** Each file once. Leaves out hidden entries, and an output folder that lies inside an input folder. */
export function listInputs(paths: string[], output: string | undefined): Input[] {
  const found = paths.flatMap((path) =>
    statOf(path)?.isDirectory()
      ? walk(path, "", output && resolve(output))
      : [{ path, relative: basename(path), fromFolder: false }],
  );
  return [...new Map(found.map((input) => [resolve(input.path), input])).values()];
}

export async function mimeOfFile(detectType: DetectType, path: string): Promise<string> {
  const stats = statSync(path);
  if (!stats.isFile()) throw new ConvertdError("unsupported_input", "It is not a regular file.");
  if (stats.size === 0) throw new ConvertdError("unsupported_input", "The file is empty.");
  return (await detectType(fileSource(path, stats.size), "application/octet-stream", basename(path))).mime;
}
