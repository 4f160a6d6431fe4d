import { isUtf8 } from "node:buffer";
import iconv from "iconv-lite";
import { encodingNamed } from "../../../catalog/options/text";
import { legacyEncoding } from "../../../readers/legacy-encoding";

const SAMPLE_BYTES = 65_536;

/** The Windows code pages that neither decoder knows as "cp" and their number. */
const CODE_PAGES: Record<number, string> = {
  1200: "utf-16le",
  1201: "utf-16be",
  10000: "macintosh",
  20127: "us-ascii",
  20866: "koi8-r",
  21866: "koi8-u",
  38598: "iso-8859-8",
  50220: "iso-2022-jp",
  50221: "iso-2022-jp",
  50222: "iso-2022-jp",
  51932: "euc-jp",
  51949: "euc-kr",
  54936: "gb18030",
  65000: "utf-7",
  65001: "utf-8",
};

export function charsetOfCodePage(codePage: number | undefined): string | undefined {
  if (!codePage) return undefined;
  if (codePage > 28590 && codePage <= 28606) return `iso-8859-${codePage - 28590}`;
  return CODE_PAGES[codePage] ?? `cp${codePage}`;
}

/** The web's decoders know what mail programs mean by a label. iconv-lite adds UTF-7 and the code pages of DOS. */
export function decodeAs(bytes: Buffer, charset: string): string | undefined {
  const encoding = encodingNamed(charset);
  if (encoding && !encoding.startsWith("utf-32")) return new TextDecoder(encoding as Bun.Encoding).decode(bytes);
  return iconv.encodingExists(charset) ? iconv.decode(bytes, charset) : undefined;
}

/** The likeliest encoding of text that is not UTF-8. */
export function guessCharset(bytes: Buffer): Promise<string> {
  const lines = bytes.toString("latin1").split("\n");
  const telling = lines.filter((line) => /[\x80-\xff]/.test(line)).join("\n");
  return legacyEncoding(Buffer.from(telling.slice(0, SAMPLE_BYTES), "latin1"));
}

/** Whether the bytes bear a label out. Many senders write ASCII, Latin-1 or UTF-8 whatever they send. */
function isBelievable(label: string, bytes: Buffer): boolean {
  if (/ascii/i.test(label)) return false;
  const encoding = encodingNamed(label);
  if (encoding === "windows-1252") return !isUtf8(bytes);
  if (encoding !== "utf-8") return true;
  // Damaged UTF-8 still has some characters of several bytes, and more of them than faults.
  const beyondAscii = bytes.toString().replace(/[\0-\x7f]+/g, "");
  return beyondAscii.replaceAll("\ufffd", "").length * 2 >= beyondAscii.length;
}

/** Decodes by the first of `labels` that is known and believable, and otherwise by the look of the bytes. */
export async function decodeLabelled(bytes: Buffer, labels: (string | undefined)[]): Promise<string> {
  for (const label of labels) {
    const text = label && isBelievable(label, bytes) ? decodeAs(bytes, label) : undefined;
    if (text !== undefined) return text;
  }
  if (bytes.includes("\x1b$B")) return decodeAs(bytes, "iso-2022-jp") ?? "";
  return decodeAs(bytes, isUtf8(bytes) ? "utf-8" : await guessCharset(bytes)) ?? "";
}

/** The first charset that is named near the start, in a meta element or in a MIME header. */
export function namedCharset(bytes: Buffer): string | undefined {
  return /\bcharset\s*=\s*["']?(?!utf-?16)([\w-]+)/i.exec(bytes.toString("latin1", 0, SAMPLE_BYTES))?.[1];
}
