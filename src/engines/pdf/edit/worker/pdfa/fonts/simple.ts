import type { Dict, Objects } from "../../../../worker/objects";
import { asNumber, numberIn, numbersIn } from "../../../../worker/streams";
import { toUnicodeMap } from "../../../../worker/to-unicode";
import type { Conforming } from "../conforming";
import { letterNamed, namedEncoding, pictureFontNamed, standardMetrics, statedEncoding } from "./encodings";
import type { Font, Glyph } from "./font";
import type { Face, Outline } from "./freetype";
import { hasSoundCharmaps, isSubset, openProgram, PROGRAM_KEYS, withoutProgram, withRealWidth } from "./program";
import { findSubstitute } from "./substitutes";
import { writeTrueType } from "./write-truetype";

// A simple font has one-byte codes. It is kept as it is, or made anew from its own outlines or a substitute's.

const SYMBOLIC = 4;
const NOT_SYMBOLIC = 32;
const STANDARD_FONT =
  /^((Helvetica|Courier)(-Bold|-Oblique|-BoldOblique)?|Times-(Roman|Bold|Italic|BoldItalic)|Symbol|ZapfDingbats)$/;
const TRUETYPE_ENCODINGS = ["/WinAnsiEncoding", "/MacRomanEncoding"];
/** The codes of the Mac's encoding that PDF's version of it leaves out. Viewers show them all the same. */
const ONLY_ON_THE_MAC = [173, 176, 178, 179, 182, 183, 184, 185, 186, 189, 195, 197, 198, 202, 215, 240];
const ALL_CODES = [...Array(256).keys()];

/** What a font's dictionaries say. */
type Stated = {
  font: Dict;
  name: string;
  descriptor: Dict;
  flags: number;
  base?: string;
  hasDifferences: boolean;
  /** A code's glyph name. `usual` is the encoding that applies when the font names none. */
  nameAt(code: number, usual?: string): string | undefined;
  /** Whether the standard itself gives the code a glyph name, if the font names an encoding. */
  isDefined(code: number): boolean;
  widthAt(code: number): number | undefined;
};

function readStated(objects: Objects, font: Dict, name: string): Stated {
  const descriptor = objects.dict(font["/FontDescriptor"]) ?? {};
  const { base, differences } = statedEncoding(objects, font);
  const widths = numbersIn(objects, font["/Widths"]);
  const first = numberIn(objects, font["/FirstChar"]) ?? 0;
  const otherWidth = widths.length > 0 ? (numberIn(objects, descriptor["/MissingWidth"]) ?? 0) : undefined;
  return {
    font,
    name,
    descriptor,
    flags: numberIn(objects, descriptor["/Flags"]) ?? 0,
    base,
    hasDifferences: objects.dict(font["/Encoding"])?.["/Differences"] !== undefined,
    nameAt: (code, usual) => differences[code] ?? (namedEncoding(base) ?? namedEncoding(usual))?.[code],
    isDefined(code) {
      if (differences[code] || !namedEncoding(base)) return differences[code] !== "/.notdef";
      return (
        namedEncoding(base)?.[code] !== undefined && !(base === "/MacRomanEncoding" && ONLY_ON_THE_MAC.includes(code))
      );
    },
    widthAt: (code) => (Number.isFinite(widths[code - first]) ? widths[code - first] : otherWidth),
  };
}

export function setWidths(font: Dict, widthAt: (code: number) => number | undefined): void {
  font["/FirstChar"] = asNumber(0);
  font["/LastChar"] = asNumber(255);
  font["/Widths"] = ALL_CODES.map((code) => asNumber(widthAt(code) ?? 0));
}

export function hasWholeWidths(objects: Objects, font: Dict): boolean {
  const count =
    (numberIn(objects, font["/LastChar"]) ?? Number.NaN) - (numberIn(objects, font["/FirstChar"]) ?? Number.NaN);
  return objects.list(font["/Widths"]).length === count + 1;
}

function postScriptGlyph(face: Face, stated: Stated, code: number): number {
  const name = stated.nameAt(code);
  if (name !== undefined || namedEncoding(stated.base)) return face.glyphNamed(name);
  const builtIn = [...face.charmaps.keys()].find((charmap) => charmap.startsWith("7,"));
  return builtIn ? face.glyphAt(builtIn, code) : 0;
}

function symbolicGlyph(face: Face, code: number): number {
  const inSymbolTable = face.glyphAt("3,0", 0xf000 + code) || face.glyphAt("3,0", code);
  return inSymbolTable || face.glyphAt("1,0", code);
}

function glyphOfLetter(face: Face, name: string | undefined): number {
  const inMacTable = name && namedEncoding("/MacRomanEncoding")?.indexOf(name);
  const point = letterNamed(name)?.codePointAt(0);
  return face.glyphAt("3,1", point) || (inMacTable && inMacTable > 0 ? face.glyphAt("1,0", inMacTable) : 0);
}

/** The one way that PDF/A allows a TrueType font to find a glyph, or undefined if the font departs from it. */
function strictLookup(face: Face, stated: Stated): ((code: number) => number) | undefined {
  if (!hasSoundCharmaps(face)) return undefined;
  if (stated.flags & SYMBOLIC) {
    const hasOneTable = face.charmaps.size === 1 && (face.charmaps.has("3,0") || face.charmaps.has("1,0"));
    return hasOneTable && !stated.font["/Encoding"] ? (code) => symbolicGlyph(face, code) : undefined;
  }
  const isPlain = TRUETYPE_ENCODINGS.includes(stated.base ?? "") && !stated.hasDifferences;
  const hasTable = face.charmaps.has("3,1") || face.charmaps.has("1,0");
  return isPlain && hasTable ? (code) => glyphOfLetter(face, stated.nameAt(code)) : undefined;
}

/** As viewers find a glyph. */
function lenientGlyph(face: Face, stated: Stated, code: number): number {
  const name = stated.nameAt(code, "/StandardEncoding");
  const byName = glyphOfLetter(face, name) || face.glyphNamed(name);
  const byCode = symbolicGlyph(face, code);
  const prefersCode = !stated.font["/Encoding"] || (stated.flags & SYMBOLIC && face.charmaps.has("3,0"));
  const found = prefersCode ? byCode || face.glyphAt("3,1", code) : byName || byCode;
  return found || byName || face.glyphAt("0,3", code);
}

type Parts = Pick<Font, "glyph" | "mend" | "fault">;

function keptFont(job: Conforming, stated: Stated, face: Face, lookUp: (code: number) => number): Parts {
  const { font, descriptor } = stated;
  const glyphs = new Map<number, Glyph>();
  function judge(code: number): Glyph {
    const glyph = stated.isDefined(code) ? lookUp(code) : 0;
    const real = glyph ? face.widthOf(glyph) : undefined;
    const width = stated.widthAt(code) ?? real ?? 0;
    return real === undefined ? { width, isMissing: true } : withRealWidth(face, width, real);
  }
  return {
    glyph(text, isVisible) {
      const code = text.charCodeAt(0);
      const glyph = glyphs.get(code) ?? judge(code);
      glyphs.set(code, glyph);
      // Invisible text needs no glyph, if its code has a name.
      const isNamed = stated.isDefined(code) && stated.nameAt(code) !== undefined;
      return glyph.isMissing && !isVisible && isNamed ? { width: glyph.width } : glyph;
    },
    async mend() {
      if (!hasWholeWidths(job.pdf.objects, font) || glyphs.values().some(({ newWidth }) => newWidth !== undefined)) {
        setWidths(font, (code) => glyphs.get(code)?.newWidth ?? glyphs.get(code)?.width ?? stated.widthAt(code));
      }
      delete descriptor["/CharSet"];
      if (job.part === 1 && face.format !== "TrueType" && isSubset(stated.name)) {
        const names = Array.from({ length: face.glyphCount - 1 }, (_, at) => face.nameOf(at + 1));
        descriptor["/CharSet"] = `b:${Buffer.from(names.join(""), "latin1").toString("hex")}`;
      }
    },
  };
}

/** Narrows a glyph that is too wide for its place, and centres one that is too narrow. */
function fitted(outline: Outline, width: number): Outline {
  const scale = width > 0 && outline.width > width ? width / outline.width : 1;
  const margin = Math.max(0, width - outline.width) / 2;
  const contours = outline.contours.map((points) => points.map((point) => ({ ...point, x: point.x * scale + margin })));
  return { width, contours };
}

type Source = { outlineAt(code: number): Outline | undefined; letterAt(code: number): string | undefined };

async function replaceProgram(job: Conforming, stated: Stated, source: Source, outlines: Map<number, Outline>) {
  const { font, descriptor, flags } = stated;
  const program = writeTrueType(outlines);
  job.changesFonts = true;
  const letters = new Map<number, string>();
  for (const code of outlines.keys()) {
    const letter = source.letterAt(code);
    if (letter) letters.set(code, letter);
  }
  if (!font["/ToUnicode"] && letters.size > 0)
    font["/ToUnicode"] = await job.pdf.addStream({}, toUnicodeMap(letters, 1));
  // The tag says that the program holds only some glyphs, and tells it from others of the same name.
  const tag = [...Bun.SHA1.hash(program, "hex").slice(0, 6)].map((digit) => 65 + Number.parseInt(digit, 16));
  const name = `/${String.fromCharCode(...tag)}+${stated.name.replace(/^[A-Z]{6}\+/, "")}`;
  const described = {
    "/Type": "/FontDescriptor",
    "/FontBBox": [-200, -250, 1200, 950].map(asNumber),
    "/Ascent": asNumber(750),
    "/Descent": asNumber(-210),
    "/CapHeight": asNumber(700),
    "/ItalicAngle": asNumber(0),
    "/StemV": asNumber(80),
    ...withoutProgram(descriptor),
    "/FontName": name,
    "/Flags": asNumber((flags & ~NOT_SYMBOLIC) | SYMBOLIC),
    "/FontFile2": await job.pdf.addStream({ "/Length1": asNumber(program.length) }, program),
  };
  font["/Subtype"] = "/TrueType";
  font["/BaseFont"] = name;
  font["/FontDescriptor"] = job.pdf.objects.add({ value: described });
  delete font["/Encoding"];
  setWidths(font, (code) => outlines.get(code)?.width);
}

function rebuiltFont(job: Conforming, stated: Stated, source: Source): Parts {
  const outlines = new Map<number, Outline>();
  return {
    glyph(text) {
      const code = text.charCodeAt(0);
      const known = outlines.get(code);
      if (known) return known;
      const outline = source.outlineAt(code);
      // PDF/A reads code 0 as the missing glyph, unless the font is told otherwise.
      if (!outline || code === 0) return { width: outline?.width ?? stated.widthAt(code) ?? 0, isMissing: true };
      outlines.set(code, outline);
      return outline;
    },
    mend: () => replaceProgram(job, stated, source, outlines),
  };
}

function ownOutlines(stated: Stated, face: Face): Source {
  return {
    letterAt: (code) => letterNamed(stated.nameAt(code, "/WinAnsiEncoding")),
    outlineAt(code) {
      const glyph = lenientGlyph(face, stated, code);
      const outline = glyph ? face.outlineOf(glyph) : undefined;
      return outline && { ...outline, width: stated.widthAt(code) ?? outline.width };
    },
  };
}

/** Is kept, unless the text has a code whose glyph viewers find and PDF/A's rule does not. */
function trueTypeFont(job: Conforming, stated: Stated, face: Face, lookUp: (code: number) => number): Parts {
  const kept = keptFont(job, stated, face, lookUp);
  const source = ownOutlines(stated, face);
  const widths = new Map<number, number>();
  let mustRebuild = false;
  return {
    glyph(text, isVisible) {
      const code = text.charCodeAt(0);
      const strict = kept.glyph(text, isVisible);
      const outline = strict.isMissing && code > 0 ? source.outlineAt(code) : undefined;
      const glyph: Glyph = outline ? { width: outline.width } : strict;
      mustRebuild ||= outline !== undefined;
      if (!glyph.isMissing) widths.set(code, glyph.newWidth ?? glyph.width);
      return glyph;
    },
    mend() {
      if (!mustRebuild) return kept.mend();
      const outlineOf = (code: number, width: number): Outline => ({ contours: [], ...source.outlineAt(code), width });
      return replaceProgram(
        job,
        stated,
        source,
        new Map([...widths].map(([code, width]) => [code, outlineOf(code, width)])),
      );
    },
  };
}

async function substitutedFont(job: Conforming, stated: Stated): Promise<Parts> {
  const { name, flags, font } = stated;
  const substitute = await findSubstitute(job, name, flags);
  const symbols = /^(Symbol|ZapfDingbats)(MT)?$/.exec(name)?.[1];
  const usual = symbols ? `/${symbols}` : font["/Subtype"] === "/TrueType" ? "/WinAnsiEncoding" : "/StandardEncoding";
  const nameAt = (code: number): string | undefined =>
    symbols && !stated.hasDifferences ? namedEncoding(usual)?.[code] : stated.nameAt(code, usual);
  const pictures = pictureFontNamed(name);
  const letterAt = (code: number): string | undefined =>
    pictures ? pictures(code) : (letterNamed(nameAt(code)) ?? substitute.letterNamed(nameAt(code)));
  const metrics = STANDARD_FONT.test(name) ? standardMetrics(name).font : undefined;
  if (pictures) job.lose("pictures", name);
  else if (!substitute.isFaithful) job.lose("font", `${name} by ${substitute.family}`);
  return rebuiltFont(job, stated, {
    letterAt,
    outlineAt(code) {
      const letter = letterAt(code);
      const outline = letter ? substitute.outlineOf(letter) : undefined;
      const width = stated.widthAt(code) ?? metrics?.getWidthOfGlyph(nameAt(code)?.slice(1) ?? "");
      return outline && fitted(outline, width ?? outline.width);
    },
  });
}

async function partsOf(job: Conforming, stated: Stated): Promise<Parts> {
  if (!PROGRAM_KEYS.some((key) => stated.descriptor[key])) return substitutedFont(job, stated);
  const face = await openProgram(job, stated.descriptor);
  if (face?.format === "TrueType") {
    const lookUp = stated.font["/Subtype"] === "/TrueType" ? strictLookup(face, stated) : undefined;
    return lookUp ? trueTypeFont(job, stated, face, lookUp) : rebuiltFont(job, stated, ownOutlines(stated, face));
  }
  if (face && !face.isCidKeyed && stated.font["/Subtype"] !== "/TrueType") {
    return keptFont(job, stated, face, (code) => postScriptGlyph(face, stated, code));
  }
  return {
    fault: "a font whose program is damaged or of a kind that is not allowed",
    glyph: (text) => ({
      width: stated.widthAt(text.charCodeAt(0)) ?? 0,
      isMissing: text === "\0" || !stated.isDefined(text.charCodeAt(0)),
    }),
    mend: async () => {},
  };
}

export async function simpleFont(job: Conforming, font: Dict, name: string): Promise<Font> {
  const stated = readStated(job.pdf.objects, font, name);
  return {
    name,
    split: (text) => text,
    ...(await partsOf(job, stated)),
    async empty() {
      font["/Subtype"] = "/Type1";
      font["/BaseFont"] = `/${name.replace(/^[A-Z]{6}\+/, "")}`;
      font["/FontDescriptor"] = job.pdf.objects.add({ value: withoutProgram(stated.descriptor) });
      setWidths(font, stated.widthAt);
    },
  };
}
