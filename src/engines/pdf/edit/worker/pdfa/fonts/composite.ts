import type { Dict, Objects } from "../../../../worker/objects";
import { asNumber, numberIn, numbersIn } from "../../../../worker/streams";
import { asText, textOf } from "../../../../worker/strings";
import type { Conforming } from "../conforming";
import { type CMap, cidOf, codesOf, isIdentity, predefinedCMap, readCMap, usedCMap } from "./cmap";
import type { Font, Glyph } from "./font";
import type { Face } from "./freetype";
import { isSubset, openProgram, PROGRAM_KEYS, withoutProgram, withRealWidth } from "./program";

// A composite font has codes of several bytes, and finds its glyphs by numbers that are called CIDs.

const LAST_CID = 0xffff;

function statedWidths(objects: Objects, cidFont: Dict): Map<number, number> {
  const widths = new Map<number, number>();
  const items = objects.list(cidFont["/W"]);
  for (let at = 0; at < items.length; ) {
    const first = Math.max(0, numberIn(objects, items[at]) ?? 0);
    const last = numberIn(objects, items[at + 1]);
    if (last === undefined) {
      for (const [step, width] of numbersIn(objects, items[at + 1]).entries()) widths.set(first + step, width || 0);
    } else {
      const width = numberIn(objects, items[at + 2]) ?? 0;
      for (let cid = first; cid <= Math.min(last, LAST_CID); cid++) widths.set(cid, width);
    }
    at += last === undefined ? 2 : 3;
  }
  return widths;
}

async function cmapOf(job: Conforming, font: Dict, name: string): Promise<CMap> {
  const { objects } = job.pdf;
  const encoding = objects.resolve(font["/Encoding"]);
  const unusable = `The font ${name} has an encoding that PDF/A-${job.part} does not allow.`;
  if (typeof encoding === "string") {
    return ((job.part > 1 || isIdentity(encoding)) && (await predefinedCMap(encoding))) || job.refuse(unusable);
  }
  const dict = objects.dict(encoding) ?? {};
  const text = (await job.pdf.streamData(font["/Encoding"]))?.toString("latin1") ?? job.refuse(unusable);
  const baseName = objects.resolve(dict["/UseCMap"]) ?? usedCMap(text);
  const base = baseName ? ((await predefinedCMap(String(baseName))) ?? job.refuse(unusable)) : undefined;
  const cmap = readCMap(text, base);
  if (cmap.spaces.length === 0 || cmap.ranges.some(({ cid, low, high }) => cid + high - low > LAST_CID)) {
    job.refuse(unusable);
  }
  dict["/WMode"] = asNumber(Number(cmap.isVertical));
  return cmap;
}

/** The font and its CMap must name the same set of characters. */
function agreeOnCollection(objects: Objects, font: Dict, cidFont: Dict, { collection }: CMap): void {
  if (isIdentity(objects.resolve(font["/Encoding"]))) return;
  const own = objects.dict(cidFont["/CIDSystemInfo"]) ?? {};
  const agreed = {
    "/Registry": asText(collection?.registry ?? textOf(objects.resolve(own["/Registry"]))),
    "/Ordering": asText(collection?.ordering ?? textOf(objects.resolve(own["/Ordering"]))),
    "/Supplement": asNumber(Math.min(collection?.supplement ?? 0, numberIn(objects, own["/Supplement"]) ?? 0)),
  };
  cidFont["/CIDSystemInfo"] = agreed;
  const embedded = objects.dict(font["/Encoding"]);
  if (embedded) embedded["/CIDSystemInfo"] = { ...agreed };
}

/** A bit for each CID that the program holds. */
function cidSet(face: Face, glyphTable: Buffer | undefined): Buffer {
  const count = glyphTable ? Math.floor(glyphTable.length / 2) : face.glyphCount;
  const bits = Buffer.alloc((LAST_CID + 1) / 8);
  for (let at = 0; at < Math.min(count, LAST_CID + 1); at++) {
    if (glyphTable && glyphTable.readUInt16BE(at * 2) >= face.glyphCount) continue;
    const cid = face.isCidKeyed ? face.cidOf(at) : at;
    bits[cid >> 3] = (bits[cid >> 3] ?? 0) | (0x80 >> (cid & 7));
  }
  return bits.subarray(0, bits.findLastIndex((byte) => byte > 0) + 1);
}

export async function compositeFont(job: Conforming, font: Dict, name: string): Promise<Font> {
  const { pdf } = job;
  const { objects } = pdf;
  const cidFont = objects.dict(objects.list(font["/DescendantFonts"])[0]) ?? job.refuse(`The font ${name} is damaged.`);
  const descriptor = objects.dict(cidFont["/FontDescriptor"]) ?? {};
  const cmap = await cmapOf(job, font, name);
  const isTrueType = objects.resolve(cidFont["/Subtype"]) === "/CIDFontType2";
  const program = await openProgram(job, descriptor);
  const face = program?.format === (isTrueType ? "TrueType" : "CFF") ? program : undefined;
  const glyphTable = isTrueType ? await pdf.streamData(cidFont["/CIDToGIDMap"]) : undefined;
  const widths = statedWidths(objects, cidFont);
  const otherWidth = numberIn(objects, cidFont["/DW"]) ?? 1000;
  const glyphs = new Map<string, Glyph>();
  const newWidths = new Map<number, number>();

  cidFont["/Type"] = "/Font";
  cidFont["/Subtype"] = isTrueType ? "/CIDFontType2" : "/CIDFontType0";
  cidFont["/BaseFont"] ??= `/${name}`;
  if (isTrueType && !glyphTable) cidFont["/CIDToGIDMap"] = "/Identity";
  agreeOnCollection(objects, font, cidFont, cmap);

  // A CID-keyed font inside an OpenType file is the one kind whose glyphs FreeType does not find by CID.
  const isWrapped = face?.isSfnt && face.format === "CFF";
  const wrapped = new Map(Array.from({ length: isWrapped ? face.glyphCount : 0 }, (_, at) => [face?.cidOf(at), at]));
  function glyphOf(cid: number): number {
    if (glyphTable) return cid * 2 + 2 <= glyphTable.length ? glyphTable.readUInt16BE(cid * 2) : 0;
    return isWrapped ? (wrapped.get(cid) ?? 0) : cid;
  }

  function judge(code: string): Glyph {
    const cid = cidOf(cmap, code);
    const width = widths.get(cid) ?? otherWidth;
    if (!face) return { width };
    const glyph = cid && glyphOf(cid);
    const real = glyph ? face.widthOf(glyph) : undefined;
    if (real === undefined || /^\0+$/.test(code)) return { width, isMissing: true };
    const judged = withRealWidth(face, width, real);
    if (judged.newWidth !== undefined) newWidths.set(cid, judged.newWidth);
    // The width does not move vertical text on.
    return cmap.isVertical ? { width } : judged;
  }

  const isEmbedded = PROGRAM_KEYS.some((key) => descriptor[key]);
  const fault = isEmbedded
    ? "a font whose program is damaged or of a kind that is not allowed"
    : `the font ${name}, which is not embedded`;
  return {
    name,
    fault: face ? undefined : fault,
    isVertical: cmap.isVertical,
    split: (text) => codesOf(cmap, text),
    glyph(code) {
      const glyph = glyphs.get(code) ?? judge(code);
      glyphs.set(code, glyph);
      return glyph;
    },
    async mend() {
      if (newWidths.size > 0) {
        const runs: [number, string[]][] = [];
        for (const [cid, width] of [...new Map([...widths, ...newWidths])].sort(([a], [b]) => a - b)) {
          const run = runs.at(-1);
          if (run && run[0] + run[1].length === cid && run[1].length < 1000) run[1].push(asNumber(width));
          else runs.push([cid, [asNumber(width)]]);
        }
        // Another font may share the dictionary, and its text has not made up for these widths.
        const own = { ...cidFont, "/W": runs.flatMap(([cid, run]) => [asNumber(cid), run]) };
        font["/DescendantFonts"] = [objects.add({ value: own })];
      }
      delete descriptor["/CIDSet"];
      if (job.part === 1 && face && [name, String(objects.resolve(cidFont["/BaseFont"]))].some(isSubset)) {
        descriptor["/CIDSet"] = await pdf.addStream({}, cidSet(face, glyphTable));
      }
    },
    async empty() {
      const bare = `/${name.replace(/^[A-Z]{6}\+/, "")}`;
      font["/BaseFont"] = bare;
      cidFont["/BaseFont"] = bare;
      cidFont["/FontDescriptor"] = objects.add({ value: { ...withoutProgram(descriptor), "/FontName": bare } });
    },
  };
}
