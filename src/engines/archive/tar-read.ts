import { MB } from "../../core/units";
import { byteReader } from "./bytes";
import { type Bytes, corrupt, type Entry, type Member, type NameReader, utf8 } from "./entry";
import { BLOCK, checksum, padding } from "./tar-write";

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
const ZEROS = Buffer.alloc(BLOCK);

export type TarReading = {
  readName: NameReader;
  /** A sparse file's body is passed on as it is stored, without its holes. */
  onSparse(): void;
  onAttributes(): void;
  onTrailingData(): void;
  /** Counts bytes that belong to no member. */
  onOverhead(bytes: number): void;
};

function text(bytes: Buffer, start = 0, length = bytes.length): Buffer {
  const field = bytes.subarray(start, start + length);
  return field.includes(0) ? field.subarray(0, field.indexOf(0)) : field;
}

function numberAt(header: Buffer, start: number, length: number): number {
  const first = header.readUInt8(start);
  if (first < 0x80) return Number(`0o0${text(header, start, length).toString().trim()}`);
  const bits = BigInt(`0x${header.toString("hex", start, start + length)}`);
  return Number(BigInt.asIntN(length * 8 - 1, bits));
}

function readRecords(data: Buffer, into: Map<string, Buffer>, reading: TarReading): void {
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

function entryOf(header: Buffer, records: Map<string, Buffer>, readName: NameReader): Entry {
  const number = (key: string, start: number, length: number): number =>
    records.has(key) ? Number(String(records.get(key))) : numberAt(header, start, length);
  const prefix = header.toString("latin1", 257, 263) === "ustar\0" ? text(header, 345, 155) : Buffer.alloc(0);
  const short = text(header, 0, 100);
  const name = readName(
    records.get("path") ?? (prefix.length ? Buffer.concat([prefix, Buffer.from("/"), short]) : short),
  );
  const size = number("size", 124, 12);
  const mtime = Math.floor(number("mtime", 136, 12));
  if (!Number.isSafeInteger(size) || size < 0 || !Number.isSafeInteger(mtime)) throw corrupt("a header is malformed");
  const flag = header.toString("latin1", 156, 157);
  const kind = KINDS[flag] ?? (name.endsWith("/") ? "folder" : "file");
  return {
    name,
    kind,
    mode: numberAt(header, 100, 8) & 0o7777,
    mtime,
    size: kind === "file" || flag === "D" ? size : 0,
    link: kind.endsWith("link") ? readName(records.get("linkpath") ?? text(header, 157, 100)) : "",
    owner: {
      uid: number("uid", 108, 8) >>> 0,
      gid: number("gid", 116, 8) >>> 0,
      user: utf8(text(records.get("uname") ?? text(header, 265, 32), 0, 256)),
      group: utf8(text(records.get("gname") ?? text(header, 297, 32), 0, 256)),
    },
  };
}

/** Reads v7, ustar, GNU and pax. Unlike the usual tools, it insists on the end marker. */
export async function* readTar(source: Bytes, reading: TarReading): AsyncGenerator<Member> {
  const reader = byteReader(source);
  const global = new Map<string, Buffer>();
  let records = new Map<string, Buffer>();
  try {
    for (let header = await reader.take(BLOCK); !header.equals(ZEROS); header = await reader.take(BLOCK)) {
      if (numberAt(header, 148, 8) !== checksum(header)) throw corrupt("a header has a bad checksum");
      const flag = header.toString("latin1", 156, 157);
      if ("xXgLKV".includes(flag)) {
        const size = numberAt(header, 124, 12);
        if (!(size >= 0 && size <= 8 * MB)) throw corrupt("a header is too long");
        reading.onOverhead(BLOCK + size);
        const data = await reader.take(size);
        await reader.skip(padding(size));
        if (flag === "L" || flag === "K") records.set(flag === "L" ? "path" : "linkpath", text(data));
        else if (flag !== "V") readRecords(data, flag === "g" ? global : records, reading);
        continue;
      }
      if (flag === "M") throw corrupt("it is one volume of several");
      if (flag === "S") {
        reading.onSparse();
        for (let more = header[482]; more; more = (await reader.take(BLOCK))[504]) reading.onOverhead(BLOCK);
      }
      const entry = entryOf(header, new Map([...global, ...records]), reading.readName);
      records = new Map();
      yield { entry, body: reader.stream(entry.size) };
      await reader.skip(padding(entry.size));
    }
    // A compressor's checksum comes last, so the stream is read to its end.
    let at = 0;
    for await (const chunk of reader.rest()) {
      const data = chunk.findIndex(Boolean);
      if (data >= 0 && at + data < BLOCK) throw corrupt("a header is blank");
      if (data >= 0) reading.onTrailingData();
      at += chunk.length;
      reading.onOverhead(chunk.length);
    }
  } finally {
    await reader.close();
  }
}
