import { inflateSync } from "node:zlib";
import { lines } from "../../../system/lines";
import type { WorkerJob } from "../../../system/own-workers";
import { findProgram } from "../../../system/platform";
import { startProcess } from "../../../system/process";

const CODE_POINTS = 0x110000;

/** A flag for each code point that some font can draw, or nothing where fontconfig's tools are not installed. */
async function readCoverage(): Promise<Uint8Array | undefined> {
  const program = findProgram("fc-list");
  if (!program) return undefined;
  const env = { FONTCONFIG_FILE: process.env.FONTCONFIG_FILE ?? "", HOME: process.env.HOME ?? "" };
  const child = startProcess({ command: [program, "--format", "%{charset}\n"], env });
  const covered = new Uint8Array(CODE_POINTS);
  for await (const line of lines(child.stdout)) {
    for (const [, first = "", last = first] of line.matchAll(/([\da-f]+)(?:-([\da-f]+))?/g)) {
      covered.fill(1, Number.parseInt(first, 16), Number.parseInt(last, 16) + 1);
    }
  }
  return (await child.exited).code === 0 ? covered : undefined;
}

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

const MOST_NAMED = 8;

/** What needs no glyph, and the range in which symbol fonts keep theirs, which LibreOffice maps to its own. */
const NEEDS_NO_FONT = /[\p{Cc}\p{Cf}\p{Cs}\p{Z}\p{Default_Ignorable_Code_Point}\uf000-\uf0ff\ufffc]/u;

let coverage: Promise<Uint8Array | undefined> | undefined;

/** The names of the fonts in a PDF that LibreOffice has just written, without the prefix of a subset. */
function drawnFonts(pdf: Buffer): string[] {
  const names: string[] = [];
  for (let at = pdf.indexOf("/FontName/"); at !== -1; at = pdf.indexOf("/FontName/", at + 1)) {
    const name = /^\/FontName\/(?:[A-Z]{6}\+)?([^\s/]+)/.exec(pdf.toString("latin1", at, at + 128))?.[1];
    if (name) names.push(name);
  }
  return names;
}

/** `alsoHolds` is text of the document, since LibreOffice leaves some characters out instead of drawing a box. */
async function warnOfMissingGlyphs(job: WorkerJob, pdf: Buffer, alsoHolds: string): Promise<void> {
  coverage ??= readCoverage();
  const covered = await coverage;
  if (!covered) return;
  const characters = drawnCharacters(pdf).union(new Set(alsoHolds));
  const missing = [...characters].filter(
    (character) => !covered[character.codePointAt(0) ?? 0] && !NEEDS_NO_FONT.test(character),
  );
  if (missing.length === 0) return;
  const names = missing
    .slice(0, MOST_NAMED)
    .map((character) => `${character} (U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")})`);
  const more = missing.length > MOST_NAMED ? ` and ${missing.length - MOST_NAMED} more` : "";
  job.warn(
    "font_missing",
    `No installed font can draw ${names.join(", ")}${more}. Add one to the server's workers.document.font_dir.`,
  );
}

/** Warns of characters that no font can draw, and returns the fonts that were used. */
export async function checkGlyphs(job: WorkerJob, { alsoHolds }: { alsoHolds: string }): Promise<string[]> {
  const pdf = Buffer.from(await Bun.file(job.input).arrayBuffer());
  await warnOfMissingGlyphs(job, pdf, alsoHolds);
  return drawnFonts(pdf);
}
