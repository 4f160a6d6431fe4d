import iconv from "iconv-lite";

export type NameDecoder = (bytes: Uint8Array) => string;

/** TextDecoder knows these Windows code pages by other names. */
const WEB_NAMES = new Map([
  ["cp874", "windows-874"],
  ["cp932", "shift_jis"],
  ["cp936", "gbk"],
  ["cp949", "euc-kr"],
  ["cp950", "big5"],
]);

/** An encoding that reads this differently, such as UTF-16 or UTF-7, cannot be that of a path. */
const ASCII_SAMPLE = "folder/a+b&c-1.txt";

/** TextDecoder lacks the DOS code pages, and iconv-lite lacks ISO-2022-JP and some of the web's names. */
function decoderFor(label: string): NameDecoder | undefined {
  try {
    const decoder = new TextDecoder((WEB_NAMES.get(label) ?? label) as "utf-8");
    return (bytes) => decoder.decode(bytes);
  } catch {
    return iconv.encodingExists(label) ? (bytes) => iconv.decode(Buffer.from(bytes), label) : undefined;
  }
}

/** Reads the names in an old archive. Undefined for an encoding that is not known. */
export function nameDecoder(encoding: string): NameDecoder | undefined {
  const label = encoding
    .trim()
    .toLowerCase()
    .replace(/^(?:cp|ibm|windows)?[-_ ]?(\d+)$/, "cp$1");
  const decode = decoderFor(label);
  return decode?.(Buffer.from(ASCII_SAMPLE)) === ASCII_SAMPLE ? decode : undefined;
}
