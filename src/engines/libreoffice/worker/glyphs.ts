import { inflateSync } from "node:zlib";
import { warnOfMissingGlyphs } from "../../../system/font-coverage";
import type { WorkerJob } from "../../../system/own-workers";

/** How LibreOffice opens a page's content or a font's character map, and neither a picture nor a font program. */
const STREAM_START = " 0 R/Filter/FlateDecode>>\nstream\n";
const TEXT = /^<[\dA-F]{2}> <([\dA-F]+)>$|\/ActualText<FEFF([\dA-F]+)>/gm;

/** Every character in a PDF that LibreOffice has just written. It names the ones that it drew as boxes too. */
function drawnCharacters(pdf: Buffer): Set<string> {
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

/** The names of the fonts in a PDF that LibreOffice has just written, without the prefix of a subset. */
function drawnFonts(pdf: Buffer): string[] {
  const names: string[] = [];
  for (let at = pdf.indexOf("/FontName/"); at !== -1; at = pdf.indexOf("/FontName/", at + 1)) {
    const name = /^\/FontName\/(?:[A-Z]{6}\+)?([^\s/]+)/.exec(pdf.toString("latin1", at, at + 128))?.[1];
    if (name) names.push(name);
  }
  return names;
}

/** Warns of characters that no font can draw, and returns the fonts that were used. */
export async function checkGlyphs(job: WorkerJob, { alsoHolds }: { alsoHolds: string }): Promise<string[]> {
  const pdf = Buffer.from(await Bun.file(job.input).arrayBuffer());
  // LibreOffice leaves some characters out instead of drawing a box, so the document's own text counts too.
  await warnOfMissingGlyphs(job, drawnCharacters(pdf).union(new Set(alsoHolds)));
  return drawnFonts(pdf);
}
