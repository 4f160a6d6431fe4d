import { inflateSync } from "node:zlib";

/** How LibreOffice opens a page's content or a font's character map, and neither a picture nor a font program. */
const STREAM_START = " 0 R/Filter/FlateDecode>>\nstream\n";
const TEXT = /^<[\dA-F]{2}> <([\dA-F]+)>$|\/ActualText<FEFF([\dA-F]+)>/gm;

/** Every character in a PDF that LibreOffice has just written. It names the ones that it drew as boxes too. */
export function drawnCharacters(pdf: Buffer): Set<string> {
  const found = new Set<string>();
  for (let at = pdf.indexOf(STREAM_START); at !== -1; at = pdf.indexOf(STREAM_START, at + 1)) {
    const stream = pdf.subarray(at + STREAM_START.length, pdf.indexOf("\nendstream", at));
    for (const [, mapped, actual] of inflateSync(stream).toString("latin1").matchAll(TEXT)) {
      const units = Buffer.from(mapped ?? actual ?? "", "hex");
      if (units.length % 2 === 0) for (const character of units.swap16().toString("utf16le")) found.add(character);
    }
  }
  return found;
}
