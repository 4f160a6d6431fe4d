import { isAscii, isUtf8 } from "node:buffer";
import iconv from "iconv-lite";
import { encodingNamed } from "../../../catalog/options/text";
import { legacyEncoding } from "../../../readers/legacy-encoding";

const SAMPLE_BYTES = 65_536;
/** Text in another encoding can be valid UTF-8 by chance, but not for this many characters beyond ASCII. */
const CERTAIN_UTF8 = /^(?:[\0-\x7f]*[^\0-\x7f]){8}/;
const BYTE_ORDER_MARKS: Record<string, string> = { fffe: "utf-16le", feff: "utf-16be" };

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
  50225: "iso-2022-kr",
  51932: "euc-jp",
  51949: "euc-kr",
  52936: "hz-gb-2312",
  54936: "gb18030",
  65000: "utf-7",
  65001: "utf-8",
};

export function charsetOfCodePage(codePage: number | undefined): string | undefined {
  if (!codePage) return undefined;
  if (codePage > 28590 && codePage <= 28606) return `iso-8859-${codePage - 28590}`;
  return CODE_PAGES[codePage] ?? `cp${codePage}`;
}

/** These two write EUC without its high bits, between marks that shift in and out. Neither decoder knows them. */
function decodeShifted(bytes: Buffer, charset: string): string | undefined {
  const raised = (run: string): string => run.replace(/[!-~]/g, (low) => String.fromCharCode(low.charCodeAt(0) | 0x80));
  if (/2022-?kr/i.test(charset)) {
    const text = bytes.toString("latin1").replaceAll("\x1b$)C", "");
    // biome-ignore lint/suspicious/noControlCharactersInRegex: These are the marks that shift out and in.
    const euc = text.replace(/\x0e([^\x0f\n]*)|\x0f/g, (_, run = "") => raised(run));
    return decodeAs(Buffer.from(euc, "latin1"), "euc-kr");
  }
  if (!/^hz\b/i.test(charset)) return undefined;
  const euc = bytes
    .toString("latin1")
    .replace(/~\{((?:[!-}][!-~])*)(?:~\})?|~(~)|~\r?\n/g, (_, run = "", tilde) => tilde ?? raised(run));
  return decodeAs(Buffer.from(euc, "latin1"), "gbk");
}

/** Whether the text shifts into Japanese as ISO-2022-JP does. */
export function isJis(bytes: Buffer): boolean {
  return bytes.includes("\x1b$B") || bytes.includes("\x1b$@");
}

/** The decoder takes two shifts in a row for a fault, but joined pieces of text have them. */
function decodeJis(bytes: Buffer): string {
  const joined = bytes.toString("latin1").replaceAll("\x1b(B\x1b", "\x1b");
  return decodeAs(Buffer.from(joined, "latin1"), "iso-2022-jp") ?? "";
}

export function markedCharset(bytes: Buffer): string | undefined {
  return BYTE_ORDER_MARKS[bytes.toString("hex", 0, 2)];
}

/** The web's decoders know what mail programs mean by a label. iconv-lite adds UTF-7 and the code pages of DOS. */
export function decodeAs(bytes: Buffer, charset: string): string | undefined {
  const shifted = decodeShifted(bytes, charset);
  if (shifted !== undefined) return shifted;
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
  if (encoding === "iso-2022-jp") return isAscii(bytes);
  if (encoding !== "utf-8") return true;
  // Damaged UTF-8 still has some characters of several bytes, and more of them than faults.
  const beyondAscii = bytes.toString().replace(/[\0-\x7f]+/g, "");
  return beyondAscii.replaceAll("\ufffd", "").length * 2 >= beyondAscii.length;
}

/** Decodes by what the bytes prove, else by the first of `labels` that is known and believable, else by their look. */
export async function decodeLabelled(bytes: Buffer, labels: (string | undefined)[]): Promise<string> {
  const isCertainUtf8 = isUtf8(bytes) && CERTAIN_UTF8.test(bytes.toString());
  const proven = isCertainUtf8 ? "utf-8" : markedCharset(bytes);
  if (proven) return decodeAs(bytes, proven) ?? "";
  if (isJis(bytes) && !labels.some((label) => /utf-?(16|32)/i.test(label ?? ""))) return decodeJis(bytes);
  for (const label of labels) {
    const text = label && isBelievable(label, bytes) ? decodeAs(bytes, label) : undefined;
    if (text !== undefined) return text;
  }
  return decodeAs(bytes, isUtf8(bytes) ? "utf-8" : await guessCharset(bytes)) ?? "";
}

/** The first charset that is named near the start, in a meta element or in a MIME header. */
export function namedCharset(bytes: Buffer): string | undefined {
  return /\bcharset\s*=\s*["']?(?!utf-?16)([\w-]+)/i.exec(bytes.toString("latin1", 0, SAMPLE_BYTES))?.[1];
}
