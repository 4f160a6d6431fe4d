import { FORMATS, type FormatId, isOfKind } from "../../catalog/formats";
import type { Compressor } from "../../catalog/formats/record";
import { ConvertdError } from "../../core/errors";

// The terms that all readers and writers share.

export type Bytes = AsyncIterable<Uint8Array>;

export type Entry = {
  name: string;
  kind: "file" | "folder" | "symlink" | "hardlink" | "special";
  mode: number;
  /** In seconds. */
  mtime: number;
  /** Of the body, which only a file has. */
  size: number;
  /** Where a link points. Empty for every other kind. */
  link: string;
  owner?: { uid: number; gid: number; user: string; group: string };
};

/** An entry as the directory of a zip or a 7z shows it. */
export type ListedEntry = Entry & { locked: boolean };

/** An entry with its content. Each body must be read to its end before the next member is asked for. */
export type Member = { entry: Entry; body?: Bytes };

export type Members = AsyncIterable<Member>;

export type NameReader = (bytes: Uint8Array) => string;

export function corrupt(why: string, cause?: unknown): ConvertdError {
  return new ConvertdError("corrupt_input", `The archive is damaged or cut off: ${why}.`, { cause });
}

export function packingFailed(stderr: string): ConvertdError {
  return new ConvertdError("engine_failed", "The archive could not be written.", { cause: stderr });
}

export function compressorOf(format: FormatId): Compressor | null {
  return isOfKind(format, "archive") ? FORMATS[format].compressor : null;
}

/** Whether the format is one compressed file, with no name or folders of its own. */
export function isSingleFile(format: FormatId): boolean {
  return compressorOf(format) !== null && !format.startsWith("tar");
}

export function fileEntry(name: string, size: number, mtime: number): Entry {
  return { name, kind: "file", mode: 0o644, mtime, size, link: "" };
}

export const utf8: NameReader = (bytes) => Buffer.from(bytes).toString();

/** From a Unix mode, which is 0 in an archive made on Windows. */
export function kindAndMode(unixMode: number, isFolder: boolean): Pick<Entry, "kind" | "mode"> {
  const type = unixMode & 0o170000;
  const mode = unixMode & 0o7777;
  if (isFolder || type === 0o040000) return { kind: "folder", mode: type === 0o040000 ? mode : 0o755 };
  // A zip made from a pipe calls its content a FIFO.
  return { kind: type === 0o120000 ? "symlink" : "file", mode: unixMode ? mode : 0o644 };
}
