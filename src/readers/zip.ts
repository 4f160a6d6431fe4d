import { isUtf8 } from "node:buffer";
import { stat } from "node:fs/promises";
import { Readable } from "node:stream";
import { crc32 } from "node:zlib";
import { type Entry, RandomAccessReader, ZipFile } from "yauzl";
import { ConvertdError } from "../core/errors";
import { fileSource } from "../core/file-source";
import type { ByteSource } from "../core/storage";

const END_MARK = "PK\x05\x06";
const SPLIT_MARK = "PK\x07\x08";
const END_BYTES = 22;
const ZIP64_END_MARK = "PK\x06\x06";
const ZIP64_END_BYTES = 56;
const ZIP64_LOCATOR_MARK = "PK\x06\x07";
const ZIP64_LOCATOR_BYTES = 20;
const MAX_COMMENT_BYTES = 0xffff;
const ENTRY_MARK = "PK\x01\x02";
const ENTRY_HEADER_BYTES = 46;
const FLAGS_OFFSET = 8;
const NAME_LENGTH_OFFSET = 28;
const EXTRA_LENGTH_OFFSET = 30;
const EXTRA_HEADER_BYTES = 4;
const STRONG_ENCRYPTION_FLAG = 0x40;
const STORED = 0;
const UTF8_FLAG = 0x800;
const UNICODE_NAME_FIELD = 0x7075;
const UNIX_TIME_FIELD = 0x5455;
const NTFS_TIME_FIELD = 0x000a;
const UNIX_HOSTS = [3, 19];
const SECONDS_1601_TO_1970 = 11_644_473_600;
const BLOCK_BYTES = 256 * 1024;

export type ZipSource = Pick<ByteSource, "size" | "read">;

export type ZipEntry = {
  /** The name's own bytes, in whatever encoding the writer used. */
  rawName: Buffer;
  /** The name, if the zip says that it is Unicode. */
  unicodeName: string | undefined;
  /** The Unicode name, or else the bytes read as UTF-8, with backslashes as slashes. It may be absolute or hold `..`. */
  name: string;
  flags: number;
  encrypted: boolean;
  /** 0 is stored, and 8 is deflated. */
  method: number;
  crc32: number;
  compressedSize: number;
  /** The size that the directory claims for the content. */
  size: number;
  /** In seconds since 1970. A DOS time names no zone, and is read as UTC. */
  mtime: number;
  /** The file's type and permissions, or 0 if the zip was not made on Unix. */
  unixMode: number;
  dosAttributes: number;
  extraFields: Map<number, Buffer>;
  /** Where the entry's local header lies in the source. */
  headerOffset: number;
  /** The content of a stored or deflated entry. It fails once it passes `size`. The checksum is not verified. */
  content(): AsyncGenerator<Buffer>;
};

/** `shift` is the length of whatever was put before the zip without its offsets being adjusted. */
type Directory = { start: number; end: number; shift: number };

function damaged(why: string, cause?: unknown): ConvertdError {
  if (cause instanceof ConvertdError) return cause;
  return new ConvertdError("corrupt_input", `The archive is damaged or cut off: ${why}.`, { cause });
}

async function readBuffer(source: ZipSource, offset: number, length: number): Promise<Buffer> {
  const bytes = await source.read(offset, length);
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}

function hasMark(bytes: Buffer, mark: string, offset = 0): boolean {
  return bytes.toString("latin1", offset, offset + mark.length) === mark;
}

/**
 * yauzl's own search refuses zips that other programs open: those with bytes before or after them.
 * It also trusts the count of entries, which wraps around at 65,536 in a zip without zip64 records.
 */
async function findDirectory(source: ZipSource): Promise<Directory> {
  const zip64Bytes = ZIP64_END_BYTES + ZIP64_LOCATOR_BYTES;
  const tailStart = Math.max(0, source.size - (zip64Bytes + END_BYTES + MAX_COMMENT_BYTES));
  const tail = await readBuffer(source, tailStart, source.size - tailStart);
  const endAt = tail.length < END_BYTES ? -1 : tail.lastIndexOf(END_MARK, tail.length - END_BYTES);
  if (endAt < 0) throw damaged("its directory is missing");

  const isZip64 = endAt >= zip64Bytes && hasMark(tail, ZIP64_LOCATOR_MARK, endAt - ZIP64_LOCATOR_BYTES);
  const zip64At = isZip64 ? tail.lastIndexOf(ZIP64_END_MARK, endAt - zip64Bytes) : -1;
  const length = zip64At < 0 ? tail.readUInt32LE(endAt + 12) : Number(tail.readBigUInt64LE(zip64At + 40));
  const statedStart = zip64At < 0 ? tail.readUInt32LE(endAt + 16) : Number(tail.readBigUInt64LE(zip64At + 48));
  const impliedStart = tailStart + (zip64At < 0 ? endAt : zip64At) - length;

  for (const start of [impliedStart, statedStart]) {
    if (start < 0 || start > source.size) continue;
    if (length === 0 || hasMark(await readBuffer(source, start, ENTRY_MARK.length), ENTRY_MARK)) {
      return { start, end: start + length, shift: start - statedStart };
    }
  }
  throw damaged("its directory is malformed");
}

/** The first part of a split zip starts with a mark, and the last one ends with its number. */
export async function isPartOfSplitZip(source: ZipSource): Promise<boolean> {
  const tailStart = Math.max(0, source.size - (ZIP64_LOCATOR_BYTES + END_BYTES + MAX_COMMENT_BYTES));
  const tail = await readBuffer(source, tailStart, source.size - tailStart);
  const endAt = tail.length < END_BYTES ? -1 : tail.lastIndexOf(END_MARK, tail.length - END_BYTES);
  if (endAt < 0) return hasMark(await readBuffer(source, 0, SPLIT_MARK.length), SPLIT_MARK);
  const isZip64 = endAt >= ZIP64_LOCATOR_BYTES && hasMark(tail, ZIP64_LOCATOR_MARK, endAt - ZIP64_LOCATOR_BYTES);
  // The zip64 locator ends with the number of parts.
  return isZip64 ? tail.readUInt32LE(endAt - 4) > 1 : tail.readUInt16LE(endAt + 4) > 0;
}

/** Whether the archive as a whole has a comment. Those of its entries do not count. */
export async function hasZipComment(source: ZipSource): Promise<boolean> {
  const tailStart = Math.max(0, source.size - (END_BYTES + MAX_COMMENT_BYTES));
  const tail = await readBuffer(source, tailStart, source.size - tailStart);
  const endAt = tail.length < END_BYTES ? -1 : tail.lastIndexOf(END_MARK, tail.length - END_BYTES);
  // The end record closes with the comment's length.
  return endAt >= 0 && tail.readUInt16LE(endAt + END_BYTES - 2) > 0;
}

/** Shortens an extra field that claims more bytes than there are. */
function clampExtraFields(fields: Buffer): void {
  for (let at = 0; at + EXTRA_HEADER_BYTES <= fields.length; ) {
    const length = Math.min(fields.readUInt16LE(at + 2), fields.length - at - EXTRA_HEADER_BYTES);
    fields.writeUInt16LE(length, at + 2);
    at += EXTRA_HEADER_BYTES + length;
  }
}

/** Gives yauzl the bytes of a source. It makes two small reads for each entry, so the last block is kept. */
class SourceReader extends RandomAccessReader {
  private block: Buffer = Buffer.alloc(0);
  private blockStart = 0;
  /** The directory entry whose name and extra fields yauzl will read next. */
  private header: Buffer | undefined;

  constructor(private readonly source: ZipSource) {
    super();
  }

  private async bytesAt(position: number, length: number): Promise<Buffer> {
    if (position < this.blockStart || position + length > this.blockStart + this.block.length) {
      const wanted = Math.min(Math.max(length, BLOCK_BYTES), this.source.size - position);
      this.block = position >= 0 && wanted > 0 ? await readBuffer(this.source, position, wanted) : Buffer.alloc(0);
      this.blockStart = position;
    }
    const bytes = this.block.subarray(position - this.blockStart, position - this.blockStart + length);
    if (bytes.length < length) throw damaged("it ends too soon");
    return bytes;
  }

  private async *blocks(start: number, end: number): AsyncGenerator<Buffer> {
    for (let position = start; position < end; position += BLOCK_BYTES) {
      yield await this.bytesAt(position, Math.min(BLOCK_BYTES, end - position));
    }
  }

  /**
   * yauzl gives up the whole directory at two things that other programs pass over, so both are hidden from it:
   * the flag of PKWARE's strong encryption, which 7-Zip can unlock, and an extra field with a wrong length.
   */
  private forgive(bytes: Buffer): void {
    if (this.header) {
      const extraStart = this.header.readUInt16LE(NAME_LENGTH_OFFSET);
      clampExtraFields(bytes.subarray(extraStart, extraStart + this.header.readUInt16LE(EXTRA_LENGTH_OFFSET)));
      this.header = undefined;
    } else if (bytes.length === ENTRY_HEADER_BYTES && hasMark(bytes, ENTRY_MARK)) {
      bytes.writeUInt8(bytes.readUInt8(FLAGS_OFFSET) & ~STRONG_ENCRYPTION_FLAG, FLAGS_OFFSET);
      // yauzl does not ask for an empty name with nothing after it.
      const hasMore = bytes.readUIntLE(NAME_LENGTH_OFFSET, 6) !== 0;
      if (hasMore) this.header = bytes;
    }
  }

  override _readStreamForRange(start: number, end: number): Readable {
    return Readable.from(this.blocks(start, end), { objectMode: false });
  }

  override read(into: Buffer, offset: number, length: number, position: number, done: (error: Error | null) => void) {
    this.bytesAt(position, length).then((bytes) => {
      bytes.copy(into, offset);
      this.forgive(into.subarray(offset, offset + length));
      done(null);
    }, done);
  }
}

function zipFileAt(source: ZipSource, directoryStart: number, validateSizes: boolean): ZipFile {
  const reader = new SourceReader(source);
  const entryCount = Number.POSITIVE_INFINITY;
  const autoClose = false;
  const lazyEntries = true;
  const decodeNames = false;
  return new ZipFile(
    reader,
    directoryStart,
    source.size,
    entryCount,
    "",
    autoClose,
    lazyEntries,
    decodeNames,
    validateSizes,
  );
}

/** A program that renames an entry may leave the Unicode field behind, so the field holds the old name's checksum. */
function unicodeNameOf(entry: Entry, field: Buffer | undefined): string | undefined {
  if (field && field.length > 5 && field.readUInt32LE(1) === crc32(entry.fileNameRaw)) return field.toString("utf8", 5);
  return entry.generalPurposeBitFlag & UTF8_FLAG && isUtf8(entry.fileNameRaw)
    ? entry.fileNameRaw.toString()
    : undefined;
}

/** yauzl reads the Unix time as signed, which would put a date after 2038 before 1970. */
function mtimeOf(entry: Entry, fields: Map<number, Buffer>): number {
  const unix = fields.get(UNIX_TIME_FIELD);
  if (unix && unix.length >= 5 && unix.readUInt8(0) & 1) return unix.readUInt32LE(1);
  const ntfs = fields.get(NTFS_TIME_FIELD);
  if (ntfs && ntfs.length >= 16) return Number(ntfs.readBigUInt64LE(8) / 10_000_000n) - SECONDS_1601_TO_1970;
  return entry.getLastModDate({ timezone: "UTC", forceDosFormat: true }).getTime() / 1000;
}

async function* contentOf(zip: ZipFile, entry: Entry): AsyncGenerator<Buffer> {
  if (entry.compressionMethod === STORED && entry.compressedSize !== entry.uncompressedSize) {
    throw damaged("its data cannot be read");
  }
  try {
    yield* await zip.openReadStreamPromise(entry);
  } catch (error) {
    throw damaged("its data cannot be read", error);
  }
}

function describe(entry: Entry, contents: ZipFile): ZipEntry {
  const extraFields = new Map(entry.extraFields.map(({ id, data }) => [id, data]));
  const unicodeName = unicodeNameOf(entry, extraFields.get(UNICODE_NAME_FIELD));
  return {
    rawName: entry.fileNameRaw,
    unicodeName,
    name: (unicodeName ?? entry.fileNameRaw.toString()).replaceAll("\\", "/"),
    flags: entry.generalPurposeBitFlag,
    encrypted: entry.isEncrypted(),
    method: entry.compressionMethod,
    crc32: entry.crc32,
    compressedSize: entry.compressedSize,
    size: entry.uncompressedSize,
    mtime: mtimeOf(entry, extraFields),
    unixMode: UNIX_HOSTS.includes(entry.versionMadeBy >> 8) ? entry.externalFileAttributes >>> 16 : 0,
    dosAttributes: entry.externalFileAttributes & 0xff,
    extraFields,
    headerOffset: entry.relativeOffsetOfLocalHeader,
    content: () => contentOf(contents, entry),
  };
}

/** A zip's entries in its directory's order, one at a time. A damaged directory throws `corrupt_input`. */
export async function* zipEntries(source: ZipSource): AsyncGenerator<ZipEntry> {
  const { start, end, shift } = await findDirectory(source);
  if (start === end) return;
  // While it lists, yauzl's check of sizes would refuse a stored entry that is encrypted with AES.
  const listing = zipFileAt(source, start, false);
  const contents = zipFileAt(source, start, true);
  let position = start;
  try {
    for await (const entry of listing.eachEntry()) {
      entry.relativeOffsetOfLocalHeader += shift;
      yield describe(entry, contents);
      position += ENTRY_HEADER_BYTES + entry.fileNameLength + entry.extraFieldLength + entry.fileCommentLength;
      if (position >= end) return;
    }
  } catch (error) {
    throw damaged("its directory is malformed", error);
  }
}

export async function* zipFileEntries(path: string): AsyncGenerator<ZipEntry> {
  const { size } = await stat(path);
  yield* zipEntries(fileSource(path, size));
}

/** An entry's whole content. The caller bounds the memory by looking at `entry.size` first. */
export async function readZipEntry(entry: ZipEntry): Promise<Buffer> {
  return Buffer.concat(await Array.fromAsync(entry.content()));
}
