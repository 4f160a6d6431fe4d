import type { Dict } from "../../../../worker/objects";
import { asNumber } from "../../../../worker/streams";
import type { Conforming } from "../conforming";
import type { Glyph } from "./font";
import { Face } from "./freetype";

// A font's program is the font file inside the PDF.

export const PROGRAM_KEYS = ["/FontFile", "/FontFile2", "/FontFile3"];

export const isSubset = (name: string): boolean => /^\/?[A-Z]{6}\+/.test(name);

const SEGMENT_MARK = 0x80;
const SEGMENT_HEADER = 6;

/** A Type 1 font may still have the headers of a .pfb file between its parts, which PDF does not allow. */
async function programData({ pdf }: Conforming, reference: string): Promise<Buffer | undefined> {
  const data = await pdf.streamData(reference);
  if (data?.[0] !== SEGMENT_MARK) return data;
  const parts: Buffer[] = [];
  for (let at = 0; data[at] === SEGMENT_MARK && at + SEGMENT_HEADER < data.length; ) {
    const start = at + SEGMENT_HEADER;
    at = start + data.readUInt32LE(at + 2);
    parts.push(data.subarray(start, at));
  }
  const plain = Buffer.concat(parts);
  const [first, last] = [parts[0]?.length ?? 0, parts.length > 2 ? (parts.at(-1)?.length ?? 0) : 0];
  const lengths = {
    "/Length1": asNumber(first),
    "/Length2": asNumber(plain.length - first - last),
    "/Length3": asNumber(last),
  };
  await pdf.setStream(reference, lengths, plain);
  return plain;
}

/** The font's embedded program, if it has one that is sound and of the kind that its key says. */
export async function openProgram(job: Conforming, descriptor: Dict): Promise<Face | undefined> {
  const { pdf } = job;
  const key = PROGRAM_KEYS.find((each) => descriptor[each]) ?? "";
  const reference = descriptor[key];
  if (typeof reference !== "string") return undefined;
  const face = job.faces.get(reference) ?? Face.open(await programData(job, reference));
  if (!face) return undefined;
  job.faces.set(reference, face);
  const subtype = pdf.objects.resolve(pdf.objects.dict(reference)?.["/Subtype"]);
  if (key === "/FontFile") return face.format === "Type 1" && !subtype ? face : undefined;
  if (key === "/FontFile2") return face.format === "TrueType" && !subtype ? face : undefined;
  if (subtype === "/OpenType") return job.part > 1 && face.isSfnt ? face : undefined;
  const expected = face.isCidKeyed ? ["/CIDFontType0C"] : ["/Type1C", "/CIDFontType0C"];
  return face.format === "CFF" && !face.isSfnt && expected.includes(String(subtype)) ? face : undefined;
}

/** PDF/A lets the stated width differ by 1 from the program's. FreeType cuts the fraction off a PostScript font's. */
export function withRealWidth(face: Face, width: number, real: number): Glyph {
  const agrees = face.format === "TrueType" ? Math.abs(width - real) < 0.999 : width >= real - 0.5 && width <= real + 1;
  return agrees ? { width } : { width, newWidth: Number(real.toFixed(2)) };
}

export function withoutProgram(descriptor: Dict): Dict {
  const gone = [...PROGRAM_KEYS, "/CharSet", "/CIDSet"];
  return Object.fromEntries(Object.entries(descriptor).filter(([key]) => !gone.includes(key)));
}

/** FreeType leaves out a TrueType font's tables of codes that are unsound, and may make one up. */
export function hasSoundCharmaps({ data, charmaps }: Face): boolean {
  const entry = data.subarray(0, 12 + 16 * data.readUInt16BE(4)).indexOf("cmap");
  const start = entry < 0 ? data.length : data.readUInt32BE(entry + 8);
  return start + 4 <= data.length && data.readUInt16BE(start + 2) === charmaps.size;
}
