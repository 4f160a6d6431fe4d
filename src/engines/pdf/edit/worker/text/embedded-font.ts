import { readFileSync } from "node:fs";
import type { Dict } from "../../../worker/objects";
import { asNumber } from "../../../worker/streams";
import { asText } from "../../../worker/strings";
import { toUnicodeMap } from "../../../worker/to-unicode";
import type { EditedPdf } from "../edited-pdf";
import { readCids } from "./cff";
import { Face } from "./harfbuzz";
import type { InstalledFont } from "./installed-fonts";

/** What a code of the font draws, and what it reads as. */
type Use = { glyph: number; text: string };

const SYMBOLIC = 4;
/** A CMap's block may hold no more. */
const LICENCE_FORBIDS_EMBEDDING = 2;

function bitSet(members: readonly number[]): Buffer {
  const bits = Buffer.alloc((Math.max(...members) >> 3) + 1);
  for (const member of members) bits[member >> 3] = (bits[member >> 3] ?? 0) | (0x80 >> (member & 7));
  return bits;
}

/** A font that gathers the glyphs which are used, and is then written to the PDF with only those. */
export class EmbeddedFont {
  private readonly uses = new Map<number, Use>();
  private readonly codes = new Map<string, number>();
  private readonly isTrueType: boolean;
  private readonly cids: number[] | undefined;

  private constructor(
    readonly face: Face,
    private readonly postScriptName: string,
  ) {
    this.isTrueType = face.table("glyf").length > 0;
    const glyphCount = face.table("maxp").readUInt16BE(4);
    this.cids = this.isTrueType ? undefined : readCids(face.table("CFF "), glyphCount);
  }

  /** Undefined for a font that has no outlines which a PDF can hold, or whose licence forbids embedding. */
  static open({ path, index, postScriptName }: InstalledFont): EmbeddedFont | undefined {
    const face = new Face(readFileSync(path), index);
    const hasOutlines = face.table("glyf").length > 0 || face.table("CFF ").length > 0;
    const permissions = (face.table("OS/2")[9] ?? 0) & 0xf;
    if (!hasOutlines || permissions === LICENCE_FORBIDS_EMBEDDING) return undefined;
    return new EmbeddedFont(face, postScriptName.replace(/[^\w-]/g, "") || "Font");
  }

  /** A CFF font may have names for its glyphs instead. */
  private get hasCids(): boolean {
    return this.isTrueType || this.cids !== undefined;
  }

  /** In thousandths of the font's size, as PDF measures glyphs. */
  private scaled(units: number): number {
    return Math.round((units * 100_000) / this.face.unitsPerEm) / 100;
  }

  /** The code that draws a glyph. A CFF font has only one for each glyph, so it may read as an earlier text. */
  use(glyph: number, text: string): { code: number; readsAs: string } {
    const key = `${glyph} ${text}`;
    const code = this.isTrueType ? (this.codes.get(key) ?? this.codes.size + 1) : (this.cids?.[glyph] ?? glyph);
    const use = this.uses.get(code) ?? { glyph, text };
    this.codes.set(key, code);
    this.uses.set(code, use);
    return { code, readsAs: use.text };
  }

  private async fontFile(pdf: EditedPdf): Promise<Dict> {
    const glyphs = [...this.uses.values()].map(({ glyph }) => glyph);
    const subset = this.face.subset(glyphs, { keepIds: !this.cids });
    if (this.isTrueType) return { "/FontFile2": await pdf.addStream({ "/Length1": asNumber(subset.length) }, subset) };
    return { "/FontFile3": await pdf.addStream({ "/Subtype": "/CIDFontType0C" }, new Face(subset).table("CFF ")) };
  }

  private async descriptor(pdf: EditedPdf, name: string): Promise<Dict> {
    const measure = (table: string, at: number): string =>
      asNumber(this.scaled(this.face.table(table).readInt16BE(at)));
    return {
      "/Type": "/FontDescriptor",
      "/FontName": name,
      "/Flags": asNumber(SYMBOLIC),
      "/FontBBox": [36, 38, 40, 42].map((at) => measure("head", at)),
      "/Ascent": measure("hhea", 4),
      "/Descent": measure("hhea", 6),
      "/CapHeight": measure("hhea", 4),
      "/ItalicAngle": asNumber(0),
      "/StemV": asNumber(80),
      ...(this.hasCids && { "/CIDSet": await pdf.addStream({}, bitSet([0, ...this.uses.keys()])) }),
      ...(await this.fontFile(pdf)),
    };
  }

  private glyphMap(): Buffer {
    const map = Buffer.alloc((this.uses.size + 1) * 2);
    for (const [code, { glyph }] of this.uses) map.writeUInt16BE(glyph, code * 2);
    return map;
  }

  /** Six capitals tell a subset from others of the same font. */
  private subsetName(): string {
    // PDF/A-1 wants a list of CIDs for each font that is named as a subset.
    if (!this.hasCids) return `/${this.postScriptName}`;
    const digest = new Bun.CryptoHasher("md5").update(JSON.stringify([...this.uses])).digest();
    return `/${String.fromCharCode(...digest.subarray(0, 6).map((byte) => 65 + (byte % 26)))}+${this.postScriptName}`;
  }

  /** Adds the font to the PDF, and returns a reference to it. */
  async write(pdf: EditedPdf): Promise<string> {
    const name = this.subsetName();
    const widthOf = (glyph: number): string => asNumber(this.scaled(this.face.advanceOf(glyph)));
    const glyphs: Dict = {
      "/Type": "/Font",
      "/Subtype": this.isTrueType ? "/CIDFontType2" : "/CIDFontType0",
      "/BaseFont": name,
      "/CIDSystemInfo": { "/Registry": asText("Adobe"), "/Ordering": asText("Identity"), "/Supplement": asNumber(0) },
      "/FontDescriptor": pdf.objects.add({ value: await this.descriptor(pdf, name) }),
      "/W": [...this.uses].flatMap(([code, { glyph }]) => [asNumber(code), [widthOf(glyph)]]),
    };
    if (this.isTrueType) glyphs["/CIDToGIDMap"] = await pdf.addStream({}, this.glyphMap());
    return pdf.objects.add({
      value: {
        "/Type": "/Font",
        "/Subtype": "/Type0",
        "/BaseFont": name,
        "/Encoding": "/Identity-H",
        "/DescendantFonts": [pdf.objects.add({ value: glyphs })],
        "/ToUnicode": await pdf.addStream(
          {},
          toUnicodeMap(
            [...this.uses].map(([code, { text }]) => [code, text]),
            2,
          ),
        ),
      },
    });
  }
}
