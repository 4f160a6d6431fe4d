import { readFile } from "node:fs/promises";
import { runProgram } from "../../../../../../system/worker-programs";
import type { Conforming } from "../conforming";
import { Face, type Outline } from "./freetype";

// The installed fonts that stand in for one which a PDF names and does not hold.

const FLAGS = { fixedPitch: 1, serif: 2, italic: 64 };
const UNICODE = "3,1";
const ALL_OF_UNICODE = "3,10";
/** These have the symbols and further letters that a text font lacks. */
const LAST_RESORTS = ["DejaVu Sans", "Symbola"];

/** Families whose letters are exactly as wide as those of the fonts that they stand in for. */
const SAME_WIDTHS: [RegExp, string][] = [
  [/^(helv|arial|liberationsans)(?!.*(narrow|cond|black|light|neue))/, "Liberation Sans"],
  [/^(times|liberationserif)/, "Liberation Serif"],
  [/^(cour|liberationmono)/, "Liberation Mono"],
  [/^(calibri|carlito)/, "Carlito"],
  [/^(cambria|caladea)/, "Caladea"],
  [/^(symbol(mt)?|zapfdingbats)$/, "DejaVu Sans"],
];

export type Substitute = {
  /** Whether it is the font itself or its usual stand-in. */
  isFaithful: boolean;
  family: string;
  outlineOf(letter: string): Outline | undefined;
  /** The letter for a glyph's name that only the fonts themselves know, such as /Ccaron. */
  letterNamed(name: string | undefined): string | undefined;
};

const plain = (name: string): string => name.toLowerCase().replace(/[^a-z\d]/g, "");

async function installed(job: Conforming, family: string, style = ""): Promise<{ face?: Face; family: string }> {
  let found = "";
  const pattern = `${family}${style}:fontformat=TrueType`;
  await runProgram(["fc-match", "--format", "%{file}\t%{family[0]}\n", pattern], { onLine: (line) => (found = line) });
  const [path = "", name = ""] = found.split("\t");
  const face = job.faces.get(path) ?? Face.open(await readFile(path).catch(() => undefined));
  if (face) job.faces.set(path, face);
  return { face: face?.format === "TrueType" ? face : undefined, family: name };
}

function lettersByName(face: Face | undefined): Map<string | undefined, string> {
  const letters = new Map<string | undefined, string>();
  for (let point = 0x27ff; face && point >= 32; point--) {
    const glyph = face.glyphAt(UNICODE, point);
    if (glyph) letters.set(face.nameOf(glyph) ?? "", String.fromCodePoint(point));
  }
  return letters;
}

/** `flags` are those of the font's descriptor. */
export async function findSubstitute(job: Conforming, name: string, flags: number): Promise<Substitute> {
  const bare = name.replace(/^[A-Z]{6}\+/, "");
  const isItalic = /italic|oblique/i.test(bare) || flags & FLAGS.italic;
  const style = `${/bold|black|demi/i.test(bare) ? ":bold" : ""}${isItalic ? ":italic" : ""}`;
  const usual = SAME_WIDTHS.find(([pattern]) => pattern.test(plain(bare)))?.[1];
  const ownFamily = plain(bare.replace(/[-,].*/, "").replace(/(PS)?MT$/, ""));
  let first = await installed(job, usual ?? ownFamily, style);
  const isFaithful = plain(first.family) === plain(usual ?? ownFamily);
  if (!isFaithful) {
    const kind = flags & FLAGS.fixedPitch ? "Mono" : flags & FLAGS.serif ? "Serif" : "Sans";
    first = await installed(job, `Liberation ${kind}`, style);
  }
  const faces = [first.face];
  for (const family of LAST_RESORTS) faces.push((await installed(job, family)).face);
  let names: Map<string | undefined, string> | undefined;
  return {
    isFaithful,
    family: first.family,
    outlineOf(letter) {
      for (const face of faces) {
        const glyph = face?.glyphAt(letter.length > 1 ? ALL_OF_UNICODE : UNICODE, letter.codePointAt(0));
        if (glyph) return face?.outlineOf(glyph);
      }
      return undefined;
    },
    letterNamed(glyphName) {
      if (glyphName === undefined) return undefined;
      names ??= new Map(faces.toReversed().flatMap((face) => [...lettersByName(face)]));
      return names.get(glyphName);
    },
  };
}
