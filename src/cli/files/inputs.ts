import { readdirSync, type Stats, statSync } from "node:fs";
import { basename, extname, join, resolve } from "node:path";
import type { Command } from "commander";
import { createLocalDetector, type DetectorSettings } from "../../app/local-detector";
import { ConvertdError, hasCode } from "../../core/errors";
import { fileSource } from "../../core/file-source";
import type { DetectType } from "../../core/inspection";
import type { TypeDetector } from "../../inspect/type";
import { configPathOf } from "../usage";
import type { ServerFlags } from "./flags";
import { failed, note, type Outcome, skipped } from "./report";

export const UNDECLARED_MIME = "application/octet-stream";

export type Input = {
  path: string;
  /** Its path inside the folder that was given or, for a named file, its name. */
  relative: string;
  /** The folder that was given, unless the file itself was named. */
  folder?: string;
  /** Why a folder could not be listed. */
  error?: unknown;
};

export type TypedInput = Input & { mime: string };

type Search = {
  /** A folder to leave out, so that earlier results do not become inputs. */
  output?: string;
  includeHidden?: boolean;
};

export function statOf(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

export function isFolder(path: string): boolean {
  return statOf(path)?.isDirectory() ?? false;
}

/** The same for every name of one file. */
export function identity(path: string): string {
  const stats = statOf(path);
  return stats ? `${stats.dev}:${stats.ino}` : resolve(path);
}

/** Puts 2 before 10, and scan.pdf before scan-2.pdf. */
function naturalOrder(): (a: string, b: string) => number {
  const { compare } = new Intl.Collator("en", { numeric: true });
  const stem = (name: string): string => basename(name, extname(name));
  return (a, b) => compare(stem(a), stem(b)) || (a < b ? -1 : 1);
}

function searchFolder(root: string, search: Search): Input[] {
  const compare = naturalOrder();
  const excluded = search.output && resolve(search.output);

  function walk(relative: string): Input[] {
    const path = join(root, relative);
    try {
      return readdirSync(path, { withFileTypes: true })
        .filter(({ name }) => search.includeHidden || !name.startsWith("."))
        .sort((a, b) => compare(a.name, b.name))
        .flatMap((entry) => {
          const inner = join(relative, entry.name);
          if (!entry.isDirectory()) return [{ path: join(root, inner), relative: inner, folder: root }];
          return resolve(root, inner) === excluded ? [] : walk(inner);
        });
    } catch (error) {
      return [{ path, relative, folder: root, error }];
    }
  }
  return walk("");
}

/** The named files and those in the named folders, in the order given. */
export function listInputs(paths: readonly string[], search: Search = {}): Input[] {
  return paths.flatMap((path) => (isFolder(path) ? searchFolder(path, search) : [{ path, relative: basename(path) }]));
}

export function withoutRepeats(inputs: readonly Input[]): Input[] {
  return [...new Map(inputs.map((input) => [resolve(input.path), input])).values()];
}

export function detectorSettings(command: Command, flags: ServerFlags): DetectorSettings {
  return { configPath: configPathOf(command), needsConfig: !flags.server, warn: note };
}

export function openDetector(command: Command, flags: ServerFlags): TypeDetector {
  return createLocalDetector(detectorSettings(command, flags));
}

export async function mimeOfFile(detectType: DetectType, path: string, mayBeEmpty = false): Promise<string> {
  const stats = statSync(path);
  if (!stats.isFile()) throw new ConvertdError("unsupported_input", "It is not a regular file.");
  if (stats.size === 0 && mayBeEmpty) return UNDECLARED_MIME;
  if (stats.size === 0) throw new ConvertdError("unsupported_input", "The file is empty.");
  return (await detectType(fileSource(path, stats.size), UNDECLARED_MIME, basename(path))).mime;
}

export type Screening = {
  command: Command;
  flags: ServerFlags;
  signal: AbortSignal;
  /** A server takes no empty file, whatever this says. */
  mayBeEmpty?: boolean;
  /** Throws `unsupported_target` for a file that the command cannot take. */
  check?(input: TypedInput): void;
};

/** Finds each input's type. A file that the command cannot take is skipped if it was in a folder, and fails if named. */
export async function screenInputs(
  inputs: readonly Input[],
  { command, flags, signal, mayBeEmpty, check }: Screening,
): Promise<{ taken: TypedInput[]; refused: Outcome[] }> {
  await using detector = openDetector(command, flags);
  const taken: TypedInput[] = [];
  const refused: Outcome[] = [];
  for (const input of inputs) {
    try {
      if (input.error) throw input.error;
      const mime = await mimeOfFile(detector.detectType, input.path, mayBeEmpty && !flags.server);
      check?.({ ...input, mime });
      taken.push({ ...input, mime });
    } catch (error) {
      if (hasCode(error, "misconfigured")) throw error;
      const isSkipped = input.folder !== undefined && hasCode(error, "unsupported_target", "unsupported_input");
      refused.push(isSkipped ? skipped(input.path, error.message) : failed([input.path], error));
    }
    signal.throwIfAborted();
  }
  return { taken, refused };
}
