import { isUtf8 } from "node:buffer";
import { nameDecoder } from "../../catalog/name-encodings";
import { ConvertdError } from "../../core/errors";

export type Bytes = AsyncIterable<Uint8Array>;

export type Entry = {
  name: string;
  kind: "file" | "folder" | "symlink" | "hardlink" | "special";
  mode: number;
  /** In seconds. */
  mtime: number;
  /** Of the body, which only a file has. */
  size: number;
  link: string;
  owner?: { uid: number; gid: number; user: string; group: string };
};

/** Each body must be read to its end before the next member is asked for. */
export type Member = { entry: Entry; body?: Bytes };

export type NameReader = (bytes: Uint8Array) => string;

export function corrupt(why: string, cause?: unknown): ConvertdError {
  return new ConvertdError("corrupt_input", `The archive is damaged or cut off: ${why}.`, { cause });
}

export const utf8: NameReader = (bytes) => Buffer.from(bytes).toString();

export function nameReader(chosen: unknown, fallback: string): NameReader {
  const decode = nameDecoder(String(chosen ?? fallback)) ?? utf8;
  return (bytes) => (chosen === undefined && isUtf8(bytes) ? utf8(bytes) : decode(bytes));
}

/** From a Unix mode, which is 0 in an archive made on Windows. */
export function kindAndMode(unixMode: number, isFolder: boolean): Pick<Entry, "kind" | "mode"> {
  const type = unixMode & 0o170000;
  const mode = unixMode & 0o7777;
  if (isFolder || type === 0o040000) return { kind: "folder", mode: type === 0o040000 ? mode : 0o755 };
  // A zip made from a pipe calls its content a FIFO.
  return { kind: type === 0o120000 ? "symlink" : "file", mode: unixMode ? mode : 0o644 };
}
