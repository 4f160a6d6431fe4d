import { type Bytes, type Entry, fileEntry, type Members } from "../entry";
import { BLOCK_BYTES, checksum, FIELDS, type FieldName, padding } from "../tar-format";

const FLAGS = { file: "0", hardlink: "1", symlink: "2", folder: "5", special: "6" };
const PAX_FLAG = "x";

/** A record starts with its own length, the digits of that length included. */
function paxRecord(key: string, value: string | number): string {
  const rest = ` ${key}=${value}\n`;
  const bytes = Buffer.byteLength(rest);
  return `${bytes + String(bytes + String(bytes).length).length}${rest}`;
}

/** A ustar header, after a pax header if a value does not fit. */
function headerOf(entry: Entry, flag: string, forBsdtar = false): Buffer {
  const header = Buffer.alloc(BLOCK_BYTES);
  let records = "";

  function writeText(key: FieldName, value: string): void {
    const { start, length } = FIELDS[key];
    const fits = value.length < length && !/[^ -~]/.test(value);
    if (!fits) records += paxRecord(key, value);
    header.write(value, start, length - 1);
  }

  function writeNumber(key: FieldName, value: number): void {
    const { start, length } = FIELDS[key];
    const fits = value >= 0 && value < 8 ** (length - 1);
    if (!fits) records += paxRecord(key, value);
    header.write((fits ? value : 0).toString(8).padStart(length - 1, "0"), start);
  }

  writeText("path", entry.kind === "folder" ? `${entry.name}/` : entry.name);
  writeNumber("mode", entry.mode);
  writeNumber("uid", entry.owner?.uid ?? 0);
  writeNumber("gid", entry.owner?.gid ?? 0);
  writeNumber("size", entry.size);
  writeNumber("mtime", entry.mtime);
  header.write(flag, FIELDS.flag.start);
  writeText("linkpath", entry.link);
  header.write("ustar\x0000", FIELDS.magic.start);
  writeText("uname", entry.owner?.user ?? "");
  writeText("gname", entry.owner?.group ?? "");
  header.write(`${checksum(header).toString(8).padStart(6, "0")}\0 `, FIELDS.checksum.start);
  if (!records) return header;
  const data = Buffer.from(forBsdtar ? paxRecord("hdrcharset", "BINARY") + records : records);
  const pax = headerOf(fileEntry("PaxHeader", data.length, 0), PAX_FLAG);
  return Buffer.concat([pax, data, Buffer.alloc(padding(data.length)), header]);
}

type TarWriting = {
  /**
   * Marks the names as plain bytes. bsdtar would otherwise compose their accents, and so make one name of two.
   * GNU tar warns of that mark, so a result does not carry it.
   */
  forBsdtar?: boolean;
  /** Learns where in the tar each body starts. */
  onEntry?(entry: Entry, offset: number): void;
};

export async function* writeTar(members: Members, { forBsdtar, onEntry }: TarWriting = {}): Bytes {
  let offset = 0;
  for await (const { entry, body } of members) {
    const header = headerOf(entry, FLAGS[entry.kind], forBsdtar);
    onEntry?.(entry, offset + header.length);
    yield header;
    if (body) yield* body;
    yield Buffer.alloc(padding(entry.size));
    offset += header.length + entry.size + padding(entry.size);
  }
  yield Buffer.alloc(2 * BLOCK_BYTES);
}
