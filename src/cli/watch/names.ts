import { isUtf8 } from "node:buffer";
import { splitAnyExtension } from "../../catalog/file-names";

// Old scanners and shares write names that are not UTF-8. In our strings, each byte above 127 of such a name is a
// private-use character, so that the name can be turned back into exactly the bytes on disk.

const ESCAPE_BASE = 0x10fe00;
const ESCAPED_BYTE = /([\u{10fe80}-\u{10feff}])/gu;
const LONGEST_NAME_BYTES = 255;

const byteOf = (escaped: string): number => (escaped.codePointAt(0) ?? 0) - ESCAPE_BASE;

export function nameFromBytes(bytes: Uint8Array): string {
  const text = Buffer.from(bytes).toString();
  if (isUtf8(bytes) && text.search(ESCAPED_BYTE) < 0) return text;
  return String.fromCodePoint(...Array.from(bytes, (byte) => (byte < 128 ? byte : ESCAPE_BASE + byte)));
}

/** What to give the file system for a path that may hold such a name. */
export function onDisk(path: string): Buffer {
  const pieces = path.split(ESCAPED_BYTE);
  return Buffer.concat(pieces.map((piece, index) => (index % 2 ? Buffer.of(byteOf(piece)) : Buffer.from(piece))));
}

/** Reads the stray bytes as Latin-1. */
export function readable(path: string): string {
  return path.replace(ESCAPED_BYTE, (escaped) => String.fromCharCode(byteOf(escaped)));
}

/** A name or path that a job accepts, and that its results are named after. */
export function plainName(path: string): string {
  return readable(path).replace(/[\p{Cc}\\]/gu, "_");
}

/** "a.pdf", then "a (2).pdf" and so on. The stem is cut so that the name fits a file system, also with `ending` added. */
export function numbered(name: string, number: number, ending = ""): string {
  const { start, extension } = splitAnyExtension(name);
  const end = number > 1 ? ` (${number})${extension}` : extension;
  const stem = [...start];
  while (onDisk(stem.join("") + end + ending).length > LONGEST_NAME_BYTES && stem.length > 0) stem.pop();
  return stem.join("") + end;
}

export function isPlainPath(path: string): boolean {
  return !path.includes("\0") && path.split("/").every((part) => part !== "" && part !== "." && part !== "..");
}

const TEMPORARY_ENDING = /(\.(part|partial|filepart|tmp|temp|crdownload|download|opdownload|lock|lck|swp|!ut|!qb)|~)$/i;
const SYSTEM_NAMES = new Set([
  "thumbs.db",
  "ehthumbs.db",
  "desktop.ini",
  "icon\r",
  "$recycle.bin",
  "system volume information",
  "network trash folder",
  "temporary items",
  "lost+found",
  "@eadir",
  "@recycle",
  "#recycle",
  "#snapshot",
]);

/** Hidden, lock and partial files, and what desktops and file servers keep for themselves. It holds for folders too. */
export function isIgnored(name: string): boolean {
  return /^(\.|~\$|~syncthing~)/.test(name) || TEMPORARY_ENDING.test(name) || SYSTEM_NAMES.has(name.toLowerCase());
}
