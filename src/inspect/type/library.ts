import { fileTypeFromBuffer } from "file-type";
import { type FileType, typeOfMime } from "./media-types";
import { startsWithAny } from "./signatures";

const GZIP_MARK = "\x1f\x8b\x08";
const ZIP_MARK = "PK\x03\x04";
const ID3_MARK = "ID3";
const UTF8_MARK = "\xef\xbb\xbf";

/**
 * The library looks inside a gzip or a zip, even one that follows an ID3 tag or a byte order mark.
 * Only the sandboxed worker may show it such bytes.
 */
export function libraryMayUnpack(bytes: Buffer): boolean {
  return startsWithAny(bytes, [GZIP_MARK, ZIP_MARK, ID3_MARK, UTF8_MARK]);
}

/** What the file-type library makes of the bytes. Its marks can be as weak as two letters. */
export async function libraryType(bytes: Buffer): Promise<FileType | undefined> {
  const found = await fileTypeFromBuffer(bytes).catch(() => undefined);
  return found && typeOfMime(found.mime);
}
