import { MB } from "../../../core/units";
import { type ByteReader, byteReader } from "../bytes";
import { type Bytes, corrupt, type Entry, type Member, type NameReader, utf8 } from "../entry";
import { BLOCK_BYTES, checksum, FIELDS, type Field, type FieldName, padding } from "../tar-format";
import { splitArchive } from "./split";

/** By the header's flag. Any other flag is a file. "D" is a GNU folder, whose body lists its names. */
const KINDS: Record<string, Entry["kind"]> = {
  1: "hardlink",
  2: "symlink",
  3: "special",
  4: "special",
  5: "folder",
  6: "special",
  D: "folder",
};
const KEPT_RECORDS = /^(?:path|linkpath|size|mtime|[ug]id|[ug]name)$/;
const END_MARKER = Buffer.alloc(BLOCK_BYTES);

/** Headers that describe others: pax records (x, X, and g for all), a long name (L) or link (K), a volume label (V). */
const DESCRIBING_FLAGS = "xXgLKV";
const MAX_DESCRIPTION_BYTES = 8 * MB;
const CONTINUED_VOLUME_FLAG = "M";
const SPARSE_FLAG = "S";
/** Where a GNU sparse header, and each block that extends it, says that another such block follows. */
const SPARSE_HEADER_CONTINUES = 482;
const SPARSE_BLOCK_CONTINUES = 504;
const MAX_OWNER_NAME_BYTES = 256;

/** Values that replace the header fields of the same names. */
type Records = Map<string, Buffer>;

export type TarReading = {
  readName: NameReader;
  /** A sparse file's body is passed on as it is stored, without its holes. */
  onSparse(): void;
  onAttributes(): void;
  onTrailingData(): void;
  /** Counts bytes that belong to no member. */
  onOverhead(bytes: number): void;
};

function untilZero(bytes: Buffer): Buffer {
  return bytes.includes(0) ? bytes.subarray(0, bytes.indexOf(0)) : bytes;
}

function textAt(header: Buffer, { start, length }: Field): Buffer {
  return untilZero(header.subarray(start, start + length));
}

/** A number is octal text or, if its first bit is set, binary. */
function numberAt(header: Buffer, field: Field): number {
  const { start, length } = field;
  if (header.readUInt8(start) < 0x80) return Number(`0o0${textAt(header, field).toString().trim()}`);
  const bits = BigInt(`0x${header.toString("hex", start, start + length)}`);
  return Number(BigInt.asIntN(length * 8 - 1, bits));
}

function flagOf(header: Buffer): string {
  return String.fromCharCode(header.readUInt8(FIELDS.flag.start));
}

/** Each pax record reads "LENGTH KEY=VALUE" and ends in a line feed. */
function readRecords(data: Buffer, into: Records, reading: TarReading): void {
  for (let at = 0; at < data.length && data[at] !== 0; ) {
    const space = data.indexOf(" ", at);
    const equals = data.indexOf("=", at);
    const end = at + Number(data.toString("latin1", at, space));
    if (!(space > at && equals > space && end > equals && end <= data.length)) throw corrupt("a header is malformed");
    const key = data.toString("latin1", space + 1, equals);
    if (KEPT_RECORDS.test(key)) into.set(key, data.subarray(equals + 1, end - 1));
    else if (key.startsWith("GNU.sparse.")) reading.onSparse();
    else if (/\.(?:xattr|acl)\./.test(key)) reading.onAttributes();
    at = end;
  }
}

/** ustar keeps the folders of a long path in a field of their own. */
function pathIn(header: Buffer): Buffer {
  const { start, length } = FIELDS.magic;
  const isUstar = header.toString("latin1", start, start + length) === "ustar\0";
  const prefix = textAt(header, FIELDS.prefix);
  const path = textAt(header, FIELDS.path);
  return isUstar && prefix.length > 0 ? Buffer.concat([prefix, Buffer.from("/"), path]) : path;
}

function entryOf(header: Buffer, records: Records, readName: NameReader): Entry {
  const text = (key: FieldName): Buffer => records.get(key) ?? textAt(header, FIELDS[key]);
  const number = (key: FieldName): number =>
    records.has(key) ? Number(String(records.get(key))) : numberAt(header, FIELDS[key]);
  const ownerName = (key: FieldName): string => utf8(untilZero(text(key).subarray(0, MAX_OWNER_NAME_BYTES)));

  const name = readName(records.get("path") ?? pathIn(header));
  const size = number("size");
  const mtime = Math.floor(number("mtime"));
  if (!Number.isSafeInteger(size) || size < 0 || !Number.isSafeInteger(mtime)) throw corrupt("a header is malformed");
  const flag = flagOf(header);
  const kind = KINDS[flag] ?? (name.endsWith("/") ? "folder" : "file");
  return {
    name,
    kind,
    mode: number("mode") & 0o7777,
    mtime,
    size: kind === "file" || flag === "D" ? size : 0,
    link: kind === "hardlink" || kind === "symlink" ? readName(text("linkpath")) : "",
    owner: { uid: number("uid") >>> 0, gid: number("gid") >>> 0, user: ownerName("uname"), group: ownerName("gname") },
  };
}

async function readDescription(reader: ByteReader, header: Buffer, into: Records, reading: TarReading): Promise<void> {
  const size = numberAt(header, FIELDS.size);
  if (!(size >= 0 && size <= MAX_DESCRIPTION_BYTES)) throw corrupt("a header is too long");
  reading.onOverhead(BLOCK_BYTES + size);
  const data = await reader.take(size);
  await reader.skip(padding(size));
  const flag = flagOf(header);
  if (flag === "L") into.set("path", untilZero(data));
  else if (flag === "K") into.set("linkpath", untilZero(data));
  else if (flag !== "V") readRecords(data, into, reading);
}

async function skipSparseMap(reader: ByteReader, header: Buffer, reading: TarReading): Promise<void> {
  reading.onSparse();
  let continues = header[SPARSE_HEADER_CONTINUES];
  while (continues) {
    reading.onOverhead(BLOCK_BYTES);
    continues = (await reader.take(BLOCK_BYTES))[SPARSE_BLOCK_CONTINUES];
  }
}

/** A compressor's checksum comes last, so the stream is read to its end. */
async function readPastEndMarker(reader: ByteReader, reading: TarReading): Promise<void> {
  let position = 0;
  for await (const chunk of reader.rest()) {
    const dataAt = chunk.findIndex(Boolean);
    // One block of zeros with data right after it is a wiped header, and not the end.
    if (dataAt >= 0 && position + dataAt < BLOCK_BYTES) throw corrupt("a header is blank");
    if (dataAt >= 0) reading.onTrailingData();
    position += chunk.length;
    reading.onOverhead(chunk.length);
  }
}

/** Reads v7, ustar, GNU and pax. Unlike the usual tools, it insists on the end marker. */
export async function* readTar(source: Bytes, reading: TarReading): AsyncGenerator<Member> {
  const reader = byteReader(source);
  const forAll: Records = new Map();
  const forNext: Records = new Map();
  try {
    while (true) {
      const header = await reader.take(BLOCK_BYTES);
      if (header.equals(END_MARKER)) break;
      if (numberAt(header, FIELDS.checksum) !== checksum(header)) throw corrupt("a header has a bad checksum");
      const flag = flagOf(header);
      if (DESCRIBING_FLAGS.includes(flag)) {
        await readDescription(reader, header, flag === "g" ? forAll : forNext, reading);
        continue;
      }
      if (flag === CONTINUED_VOLUME_FLAG) throw splitArchive();
      if (flag === SPARSE_FLAG) await skipSparseMap(reader, header, reading);
      const entry = entryOf(header, new Map([...forAll, ...forNext]), reading.readName);
      forNext.clear();
      yield { entry, body: reader.stream(entry.size) };
      await reader.skip(padding(entry.size));
    }
    await readPastEndMarker(reader, reading);
  } finally {
    await reader.close();
  }
}
