import { isOtherText, type Kind, UNKNOWN } from "./names";
import type { Probe } from "./probe";

const MAX_PREAMBLE_BYTES = 1024 * 1024;

/** Control characters, less those that lay out text, colour logs, shift ISO 2022 or end a DOS file. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: finding them is the point
const STRAY = /[\x00-\x06\x10-\x19]/g;
const HTML_TAG = /^(html|head|body|meta|title|link|style|script|table|div|span|p|h[1-6]|ul|ol|pre|br|center|font)$/;

function strays(text: string): number {
  return text.length - text.replace(STRAY, "").length;
}

function decodeUtf16(bytes: Buffer, bigEndian: boolean): string {
  const even = bytes.subarray(0, bytes.length & ~1);
  return (bigEndian ? Buffer.from(even).swap16() : even).toString("utf16le");
}

/** Nearly any bytes decode as UTF-16, but only text is free of unassigned characters and has ASCII separators. */
function isUnmarkedUtf16(text: string): boolean {
  const sample = text.slice(0, 4096).replace(/[\ud800-\udbff]$/, "");
  return !/[\p{Cs}\p{Co}\p{Cn}]/u.test(sample) && strays(sample) === 0 && /[ \t\r\n,;]|^[!-~]{2,}$/.test(sample);
}

/**
 * The bytes as text, or undefined if they are binary. Only ASCII is sure to come out right, which is all that
 * markup needs. `lenient` forgives padding and a few control characters, as a log has after a crash.
 */
export function decodeText(bytes: Buffer, lenient = false): string | undefined {
  const raw = bytes.toString("latin1");
  const marked = raw.startsWith("\xff\xfe") || raw.startsWith("\xfe\xff");
  const text = marked ? decodeUtf16(bytes.subarray(2), raw[0] === "\xfe") : raw.replace(/^\xef\xbb\xbf/, "");
  if (marked && /\p{Cs}./su.test(text)) return undefined;
  if (strays(text) === 0) return text;
  const wide = [false, true].map((bigEndian) => decodeUtf16(bytes, bigEndian)).find(isUnmarkedUtf16);
  if (wide !== undefined || !lenient) return wide;

  let end = text.length;
  while (text[end - 1] === "\0") end--;
  return end >= 8 && strays(text.slice(0, end)) <= end / 100 ? text : undefined;
}

/** The first element's name: "" if the text is not markup, undefined if it ends within the preamble. */
function rootElement(text: string): string | undefined {
  // A doctype's internal subset reads as further declarations, then its closing bracket.
  const preamble = /\s+|<\?.*?\?>|<!--.*?-->|<![a-z](?:"[^"]*"|'[^']*'|[^"'>[])*[>[]|\]\s*>|%[\w.-]+;/isy;
  let at = 0;
  while (preamble.test(text)) at = preamble.lastIndex;
  const rest = text.slice(at, at + 200);
  if (/^(<[?!]|$)/.test(rest)) return undefined;
  return /^<(?:[\w.-]+:)?([\w.-]+)(?:[\s/>]|$)/.exec(rest)?.[1]?.toLowerCase() ?? "";
}

async function markupOf(probe: Probe, text: string): Promise<Kind | undefined> {
  if (/^\s*\{\\rtf/.test(text)) return "rtf";
  const root = rootElement(text) ?? rootElement(decodeText(await probe.read(0, MAX_PREAMBLE_BYTES), true) ?? "");
  if (root === undefined && text.includes("<") && probe.claimed("svg")) return "svg";
  if (root === "svg") return "svg";
  if (HTML_TAG.test(root ?? "") || /^\s*<!doctype html/i.test(text)) return "html";
  return /^\s*<\?xml/.test(text) ? "application/xml" : undefined;
}

export async function textKind(probe: Probe, text: string, declared: Kind): Promise<Kind> {
  const subtype = probe.claimed("txt", "md", "csv", "tsv", "html");
  if (subtype === declared) return subtype;

  const markup = await markupOf(probe, text);
  if (isOtherText(declared)) return markup === "svg" ? markup : (subtype ?? declared);
  if (declared === UNKNOWN) return subtype ?? markup ?? "txt";
  if (declared !== "xls" || markup) return markup ?? "txt";
  // Windows declares CSV as Excel, and many "Excel exports" are text.
  return probe.claimed("csv", "tsv") ?? (/^[^\r\n]*\t/.test(text) ? "tsv" : "csv");
}
