import { decompressRTF } from "@kenjiuno/decompressrtf";
import { deEncapsulateSync } from "rtf-stream-parser";
import { charsetOfCodePage, decodeAs } from "./charset";
import type { BodyPiece, Reading } from "./mail";

/** Outlook keeps a body as RTF, which wraps the HTML or plain text of a mail that was not written as rich text. */
export type RtfBody = { piece: BodyPiece; isRichText: boolean };

/** The library leaves out what stands between \htmlrtf and \htmlrtf0, which serves for hidden text too. */
const STAND_INS: Record<string, string> = {
  cell: "\\tab",
  row: "\\par",
  v: "\\htmlrtf",
  v1: "\\htmlrtf",
  v0: "\\htmlrtf0",
  plain: "\\plain\\htmlrtf0",
};

function decode(bytes: Buffer, encoding: string): string {
  return (
    decodeAs(bytes, charsetOfCodePage(Number(encoding.slice("cp".length))) ?? encoding) ?? bytes.toString("latin1")
  );
}

/** The library reads only RTF that is marked as wrapping something, and it knows no tables, pictures or properties. */
function markedAsText(rtf: string): string {
  return rtf
    .replace(/^\{\\rtf1?/, "$&\\fromtext")
    .replace(/\\[\\{]|\{\\(info|pict|header[lrf]?|footer[lrf]?)(?![a-z])/g, (whole, word) =>
      word ? `{\\*\\${word}` : whole,
    )
    .replace(/\\\\|\\(cell|row|plain|v[01]?)(?![a-z])/g, (whole, word) => STAND_INS[word] ?? whole);
}

/** Undefined if the RTF is damaged. */
export function readRtfBody(compressed: Uint8Array, reading: Reading): RtfBody | undefined {
  // The library would go on reading past the end, for as many bytes as the header claims.
  if (compressed.length < 16 || Buffer.from(compressed).readUInt32LE() > compressed.length + 12) return undefined;
  let bytes: Buffer;
  let body: RtfBody;
  try {
    bytes = Buffer.from(decompressRTF(Array.from(compressed)));
    const rtf = bytes.toString("latin1");
    const isRichText = !/\\from(html|text)/.test(rtf.slice(0, 200));
    const marked = isRichText ? Buffer.from(markedAsText(rtf), "latin1") : bytes;
    const { mode, text } = deEncapsulateSync(marked, { decode, replaceSymbolFontChars: true, warn: () => {} });
    body = { piece: mode === "html" ? { html: String(text) } : { text: String(text) }, isRichText };
  } catch {
    return undefined;
  }
  reading.keep(bytes);
  return body;
}
