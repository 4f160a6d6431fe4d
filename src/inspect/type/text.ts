import { isSubtitles } from "../../catalog/formats/subtitles";
import { UNKNOWN } from "../../catalog/formats/unconvertible";
import { type FileType, isFairName, isOtherText, XML } from "./media-types";
import type { Probe } from "./probe";
import { findFormat, formatsSignedBy } from "./signatures";
import type { WorkerClient } from "./worker-client";

/** Control characters, less those that lay out text, colour logs, shift ISO 2022 or end a DOS file. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: finding them is the point
const STRAY = /[\x00-\x06\x10-\x19]/g;
const HTML_TAG = /^(html|head|body|meta|title|link|style|script|table|div|span|p|h[1-6]|ul|ol|pre|br|center|font)$/;

const OFFICE_XML: FileType[] = ["wordml", "spreadsheetml", ...formatsSignedBy("flat-odf")];

function countStrays(text: string): number {
  return text.length - text.replace(STRAY, "").length;
}

function decodeUtf16(bytes: Buffer, bigEndian: boolean): string {
  const even = bytes.subarray(0, bytes.length & ~1);
  return (bigEndian ? Buffer.from(even).swap16() : even).toString("utf16le");
}

/** Nearly any bytes decode as UTF-16, but only text is free of unassigned characters and has ASCII separators. */
function isUnmarkedUtf16(text: string): boolean {
  const sample = text.slice(0, 4096).replace(/[\ud800-\udbff]$/, "");
  return !/[\p{Cs}\p{Co}\p{Cn}]/u.test(sample) && countStrays(sample) === 0 && /[ \t\r\n,;]|^[!-~]{2,}$/.test(sample);
}

/** Text of at least eight characters, of which at most one in a hundred is stray once the final zeros are dropped. */
function isNearlyText(text: string): boolean {
  let end = text.length;
  while (text[end - 1] === "\0") end--;
  return end >= 8 && countStrays(text.slice(0, end)) <= end / 100;
}

/**
 * The bytes as text, or undefined if they are binary. Only ASCII is sure to come out right, which is all that
 * markup needs. `lenient` forgives padding and a few control characters, as a log has after a crash.
 */
export function decodeText(bytes: Buffer, { lenient = false } = {}): string | undefined {
  const raw = bytes.toString("latin1");
  const hasUtf16Mark = raw.startsWith("\xff\xfe") || raw.startsWith("\xfe\xff");
  const text = hasUtf16Mark ? decodeUtf16(bytes.subarray(2), raw[0] === "\xfe") : raw.replace(/^\xef\xbb\xbf/, "");
  // Half a surrogate pair is excused only at the end, where the other half may have been cut off.
  if (hasUtf16Mark && /\p{Cs}./su.test(text)) return undefined;
  if (countStrays(text) === 0) return text;

  const unmarkedUtf16 = [false, true].map((bigEndian) => decodeUtf16(bytes, bigEndian)).find(isUnmarkedUtf16);
  if (unmarkedUtf16 !== undefined) return unmarkedUtf16;
  return lenient && isNearlyText(text) ? text : undefined;
}

/** Text with too many NULs to pass as text. A file that should be binary, and has them at its start, is damaged instead. */
export function isTextWithNul({ head, claims }: Probe): boolean {
  const text = head.toString("latin1");
  const rest = text.replaceAll("\0", "");
  const promisesBinary = claims.some((id) => id !== "xls" && !formatsSignedBy("text").includes(id));
  if (promisesBinary && text.startsWith("\0")) return false;
  return rest.length < text.length && countStrays(rest) === 0 && /[A-Za-z\d]{2}|[\xc2-\xef][\x80-\xbf]/.test(rest);
}

/** A saved page is a MIME message whose parts belong together. A mail can be one too, but it has a recipient. */
function isMhtml(probe: Probe, start: string): boolean {
  if (!/^[\w-]+:/.test(start)) return false;
  const [headers = ""] = start.split(/\r?\n\r?\n/, 1);
  if (!probe.claimed("mhtml") && /^(to|b?cc|received|x-unsent):/im.test(headers)) return false;
  if (probe.claimed("mhtml", "doc", "xls")) return /^content-type:\s*(multipart\/|text\/html)/im.test(headers);
  return /^content-type:\s*multipart\/related/im.test(headers);
}

/**
 * A mail starts with a block of headers. One that is called a mail needs only a header that mails have.
 * Any other also needs those that programs write, because a memo starts with From, To and Subject too.
 */
function isMail(probe: Probe, text: string, declared: FileType): boolean {
  const [block = ""] = text.trimStart().split(/\r?\n\r?\n/, 1);
  // A mail that was cut from an mbox file keeps the line that separated it.
  const headers = block.replace(/^From \S.*\r?\n/, "");
  if (!/^[!-9;-~]+:/.test(headers) || probe.claimed("mhtml", "xls")) return false;
  const has = (names: string): boolean => new RegExp(`^(${names}):`, "im").test(headers);
  if (probe.claimed("eml")) {
    // Browsers declare a saved page as a mail.
    const isSavedPage = declared === "eml" && isMhtml(probe, headers);
    return (
      isFairName(declared, "eml") &&
      !isSavedPage &&
      has("from|to|subject|date|received|message-id|mime-version|content-type")
    );
  }
  const isUnclaimed = declared === UNKNOWN && probe.claims.length === 0 && headers === block;
  return isUnclaimed && !isMhtml(probe, headers) && has("from") && has("received|message-id|mime-version");
}

/** The first media type in it is the root's. Any other is that of an embedded object. */
function flatOdfType(text: string): FileType | undefined {
  const stated = /:mimetype\s*=\s*["']application\/vnd\.oasis\.opendocument\.([a-z]+)/.exec(text)?.[1];
  return findFormat("flat-odf", ({ holds }) => holds === stated);
}

/** The type that the text's own markup gives it, if it has any. */
async function markupType(probe: Probe, text: string, worker: WorkerClient): Promise<FileType | undefined> {
  const start = text.trimStart();
  if (start.startsWith("{\\rtf")) return "rtf";
  if (isMhtml(probe, start)) return "mhtml";
  const mayBeMarkup = start.startsWith("<") || (start === "" && probe.size > probe.head.length);
  if (!mayBeMarkup) return undefined;

  const root = await worker.askRootElement(probe);
  if (root === null) {
    const claimed = start === "" ? undefined : probe.claimed(...formatsSignedBy("xml-root"));
    if (claimed) return claimed;
  } else {
    const format = findFormat(
      "xml-root",
      (signature) => signature.root === root && text.includes(signature.namespace ?? ""),
    );
    if (format) return format;
    const flatOdf = root === "document" ? flatOdfType(text) : undefined;
    if (flatOdf) return flatOdf;
    if (HTML_TAG.test(root)) return "html";
  }
  if (/^<!doctype html/i.test(start)) return "html";
  // An export may be a fragment of a page, which starts with any tag.
  const isExport = root && probe.claimed("doc", "xls") && !start.startsWith("<?xml");
  if (isExport && /<(table|tr|p|div|br)[\s/>]/i.test(text)) return "html";
  return start.startsWith("<?xml") ? XML : undefined;
}

function delimitedType(probe: Probe, text: string): FileType {
  return probe.claimed("csv", "tsv") ?? (/^[^\r\n]*\t/.test(text) ? "tsv" : "csv");
}

/** Nothing in plain text says whether it is Markdown or CSV, so what the client claims counts for more here. */
export async function textType(
  probe: Probe,
  text: string,
  declared: FileType,
  worker: WorkerClient,
): Promise<FileType> {
  if (isMail(probe, text, declared)) return "eml";
  const claimed = probe.claimed(...formatsSignedBy("text"));
  const isPlainExport = claimed === "txt" && declared === "txt" && probe.claimed("xls");
  if (isPlainExport) return (await markupType(probe, text, worker)) ? "txt" : delimitedType(probe, text);
  if (claimed && (declared === claimed || declared === UNKNOWN)) return claimed;

  const markup = await markupType(probe, text, worker);
  if (markup === declared) return markup;
  if (isOtherText(declared) || declared === "eml" || isSubtitles(declared)) {
    const officeXml = OFFICE_XML.find((id) => id === markup);
    if (officeXml && !isFairName(declared, officeXml)) return claimed ?? declared;
    if (markup === "mhtml" && isFairName(declared, markup)) return markup;
    const xmlFormat = formatsSignedBy("xml-root", "flat-odf").find((id) => id === markup);
    return xmlFormat ?? claimed ?? declared;
  }
  // Word's XML has no sheet targets, so it stays text for a client that declares it as a workbook.
  if (markup === "wordml" && declared === "xls") return delimitedType(probe, text);
  if (markup) return markup;
  // Windows declares CSV as Excel, and many "Excel exports" are text.
  const isTable = declared === "xls" || (declared === UNKNOWN && probe.claimed("xls"));
  return isTable ? delimitedType(probe, text) : "txt";
}
