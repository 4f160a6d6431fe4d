import { stat } from "node:fs/promises";
import { crc32 } from "node:zlib";
import { byteReader, fileRange } from "./bytes";
import { corrupt, type Entry, kindAndMode, type NameReader, utf8 } from "./entry";

const END_SEARCH = 65_535 + 22 + 20 + 56;
const IN_ZIP64 = 0xffffffff;
const UNIX_HOSTS = [3, 19];
const SECONDS_1601_TO_1970 = 11_644_473_600;

export type Listed = Entry & { locked: boolean };

async function locate(path: string): Promise<{ start: number; length: number }> {
  const { size } = await stat(path);
  const from = Math.max(0, size - END_SEARCH);
  const tail = Buffer.concat(await Array.fromAsync(fileRange(path, from, size - from)));
  const end = tail.length < 22 ? -1 : tail.lastIndexOf("PK\x05\x06", tail.length - 22);
  if (end < 0) throw corrupt("its directory is missing");
  const end64 = end >= 76 && tail.readUInt32LE(end - 20) === 0x07064b50 ? tail.lastIndexOf("PK\x06\x06", end - 76) : -1;
  const length = end64 < 0 ? tail.readUInt32LE(end + 12) : Number(tail.readBigUInt64LE(end64 + 40));
  const start = from + (end64 < 0 ? end : end64) - length;
  if (start < 0) throw corrupt("its directory is malformed");
  return { start, length };
}

function extraFields(data: Buffer): Map<number, Buffer> {
  const fields = new Map<number, Buffer>();
  for (let at = 0; at + 4 <= data.length; at += 4 + data.readUInt16LE(at + 2)) {
    fields.set(data.readUInt16LE(at), data.subarray(at + 4, at + 4 + data.readUInt16LE(at + 2)));
  }
  return fields;
}

function timeOf(header: Buffer, extras: Map<number, Buffer>): number {
  const [unix, ntfs] = [extras.get(0x5455), extras.get(0x000a)];
  if (unix && unix.length >= 5 && unix.readUInt8(0) & 1) return unix.readUInt32LE(1);
  if (ntfs && ntfs.length >= 16) return Number(ntfs.readBigUInt64LE(8) / 10_000_000n) - SECONDS_1601_TO_1970;
  const [time, date] = [header.readUInt16LE(12), header.readUInt16LE(14)];
  const day = Date.UTC(1980 + (date >> 9), ((date >> 5) & 15) - 1, date & 31) / 1000;
  return day + (time >> 11) * 3600 + ((time >> 5) & 63) * 60 + (time & 31) * 2;
}

/** A zip's entries in order. No program reports a name's own bytes, which choosing an encoding needs. */
export async function* listZip(path: string, readName: NameReader): AsyncGenerator<Listed> {
  const { start, length } = await locate(path);
  const reader = byteReader(fileRange(path, start, length));
  try {
    for (let left = length; left > 0; ) {
      const header = await reader.take(46);
      if (header.readUInt32LE(0) !== 0x02014b50) throw corrupt("its directory is malformed");
      const [nameLength, extraLength] = [header.readUInt16LE(28), header.readUInt16LE(30)];
      const rest = await reader.take(nameLength + extraLength + header.readUInt16LE(32));
      left -= header.length + rest.length;
      const raw = rest.subarray(0, nameLength);
      const extras = extraFields(rest.subarray(nameLength, nameLength + extraLength));
      const [unicode, zip64, flags] = [extras.get(0x7075), extras.get(0x0001), header.readUInt16LE(8)];
      const isCurrent = unicode && unicode.length > 5 && unicode.readUInt32LE(1) === crc32(raw);
      const decoded = isCurrent ? utf8(unicode.subarray(5)) : flags & 0x800 ? utf8(raw) : readName(raw);
      const name = decoded.replaceAll("\\", "/");
      const size = header.readUInt32LE(24);
      const unixMode = UNIX_HOSTS.includes(header.readUInt8(5)) ? header.readUInt16LE(40) : 0;
      yield {
        name,
        ...kindAndMode(unixMode, name.endsWith("/") || (size === 0 && (header.readUInt8(38) & 0x10) !== 0)),
        mtime: timeOf(header, extras),
        size: size === IN_ZIP64 && zip64 && zip64.length >= 8 ? Number(zip64.readBigUInt64LE(0)) : size,
        link: "",
        locked: (flags & 1) !== 0,
      };
    }
  } finally {
    await reader.close();
  }
}
