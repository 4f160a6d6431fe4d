import type { Bytes, Entry, Member } from "./entry";

export const BLOCK = 512;
const FLAGS = { file: "0", hardlink: "1", symlink: "2", folder: "5", special: "6" };

export const padding = (size: number): number => (BLOCK - (size % BLOCK)) % BLOCK;

export function checksum(header: Uint8Array): number {
  let sum = 0;
  for (let at = 0; at < BLOCK; at++) sum += at >= 148 && at < 156 ? 32 : (header[at] ?? 0);
  return sum;
}

function paxRecord(key: string, value: string | number): string {
  const rest = ` ${key}=${value}\n`;
  const bytes = Buffer.byteLength(rest);
  return `${bytes + String(bytes + String(bytes).length).length}${rest}`;
}

/** A ustar header, after a pax header if a value does not fit. */
function headerOf(entry: Entry, flag: string): Buffer {
  const header = Buffer.alloc(BLOCK);
  let records = "";
  const text = (key: string, value: string, start: number, length: number): void => {
    if (value.length >= length || /[^ -~]/.test(value)) records += paxRecord(key, value);
    header.write(value, start, length - 1);
  };
  const number = (key: string, value: number, start: number, length: number): void => {
    const fits = value >= 0 && value < 8 ** (length - 1);
    if (!fits) records += paxRecord(key, value);
    header.write((fits ? value : 0).toString(8).padStart(length - 1, "0"), start);
  };
  text("path", entry.kind === "folder" ? `${entry.name}/` : entry.name, 0, 100);
  number("mode", entry.mode, 100, 8);
  number("uid", entry.owner?.uid ?? 0, 108, 8);
  number("gid", entry.owner?.gid ?? 0, 116, 8);
  number("size", entry.size, 124, 12);
  number("mtime", entry.mtime, 136, 12);
  header.write(flag, 156);
  text("linkpath", entry.link, 157, 100);
  header.write("ustar\x0000", 257);
  text("uname", entry.owner?.user ?? "", 265, 32);
  text("gname", entry.owner?.group ?? "", 297, 32);
  header.write(`${checksum(header).toString(8).padStart(6, "0")}\0 `, 148);
  if (!records) return header;
  const data = Buffer.from(records);
  const pax = headerOf({ name: "PaxHeader", kind: "file", mode: 0o644, mtime: 0, size: data.length, link: "" }, "x");
  return Buffer.concat([pax, data, Buffer.alloc(padding(data.length)), header]);
}

/** `onEntry` learns where in the tar each body starts. */
export async function* writeTar(
  members: AsyncIterable<Member>,
  onEntry?: (entry: Entry, offset: number) => void,
): Bytes {
  let offset = 0;
  for await (const { entry, body } of members) {
    const header = headerOf(entry, FLAGS[entry.kind]);
    onEntry?.(entry, offset + header.length);
    yield header;
    if (body) yield* body;
    yield Buffer.alloc(padding(entry.size));
    offset += header.length + entry.size + padding(entry.size);
  }
  yield Buffer.alloc(2 * BLOCK);
}
