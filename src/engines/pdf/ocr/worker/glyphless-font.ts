import type { EditedPdf } from "../../edit/worker/edited-pdf";
import type { Dict } from "../../worker/objects";
import { asNumber } from "../../worker/streams";
import { hexOfCode, toUnicodeMap } from "../../worker/to-unicode";

// A font that draws nothing. Every character is the same blank glyph, and a table says which character it stands for.

const NAME = "/GlyphlessText";
const EM = 1000;
const ADVANCE = 500;
const ASCENT = 800;
const DESCENT = -200;
/** A character's width, as a share of the font's size. */
export const CHARACTER_WIDTH = ADVANCE / EM;
/** How far the font reaches below its baseline, as a share of its size. */
export const DEPTH = -DESCENT / EM;

const LAST_CODE = 0xfffe;

function shorts(...values: number[]): Buffer {
  return Buffer.from(Uint16Array.from(values).buffer).swap16();
}

const long = (value: number): Buffer => shorts(value >>> 16, value);
const zeros = (count: number): number[] => new Array(count).fill(0);
const padded = (data: Buffer): Buffer => Buffer.concat([data, Buffer.alloc(-data.length & 3)]);

function checksum(data: Buffer): number {
  let sum = 0;
  for (let at = 0; at < data.length; at += 4) sum = (sum + data.readUInt32BE(at)) >>> 0;
  return sum;
}

/** A TrueType file with the tables that PDF asks for. Glyph 0 is the missing glyph, and glyph 1 is ours. */
function fontFile(): Buffer {
  const box = [0, DESCENT, ADVANCE, ASCENT];
  // Two contours of one point each enclose nothing, but give viewers a box to highlight.
  const bothOnCurve = 0x0101;
  const glyph = shorts(2, ...box, 0, 1, 0, bothOnCurve, 0, ADVANCE, DESCENT, EM);
  const tables = Object.entries({
    glyf: glyph,
    head: shorts(1, 0, 1, 0, 0, 0, 0x5f0f, 0x3cf5, 3, EM, ...zeros(8), ...box, 0, 3, 2, 0, 0),
    hhea: shorts(1, 0, ASCENT, DESCENT, 0, ADVANCE, 0, 0, ADVANCE, 1, ...zeros(7), 2),
    hmtx: shorts(ADVANCE, 0, ADVANCE, 0),
    loca: shorts(0, 0, glyph.length / 2),
    maxp: shorts(1, 0, 2, 2, 2, 0, 0, 1, ...zeros(8)),
  });
  const directory = [shorts(1, 0, tables.length, 64, 2, 16 * tables.length - 64)];
  const offsets: Record<string, number> = {};
  let offset = 12 + 16 * tables.length;
  for (const [tag, data] of tables) {
    directory.push(Buffer.from(tag), long(checksum(padded(data))), long(offset), long(data.length));
    offsets[tag] = offset;
    offset += padded(data).length;
  }
  const file = Buffer.concat([...directory, ...tables.map(([, data]) => padded(data))]);
  file.writeUInt32BE((0xb1b0afba - checksum(file)) >>> 0, (offsets.head ?? 0) + 8);
  return file;
}

export class GlyphlessFont {
  private readonly codes = new Map<string, number>();

  /** The string operand that shows these characters. */
  encode(characters: readonly string[]): string {
    const codes = characters.map((character) => {
      const code = this.codes.get(character) ?? Math.min(this.codes.size + 1, LAST_CODE);
      this.codes.set(character, code);
      return hexOfCode(code);
    });
    return `<${codes.join("")}>`;
  }

  /** Call it when all text has been encoded. Returns the font's dictionary. */
  async embed(pdf: EditedPdf): Promise<Dict> {
    const file = fontFile();
    const descriptor = {
      "/Type": "/FontDescriptor",
      "/FontName": NAME,
      "/Flags": asNumber(5),
      "/FontBBox": [0, DESCENT, ADVANCE, ASCENT].map(asNumber),
      "/ItalicAngle": asNumber(0),
      "/Ascent": asNumber(ASCENT),
      "/Descent": asNumber(DESCENT),
      "/CapHeight": asNumber(ASCENT),
      "/StemV": asNumber(80),
      "/FontFile2": await pdf.addStream({ "/Length1": asNumber(file.length) }, file),
    };
    const glyphs = {
      "/Type": "/Font",
      "/Subtype": "/CIDFontType2",
      "/BaseFont": NAME,
      "/CIDSystemInfo": { "/Registry": "u:Adobe", "/Ordering": "u:Identity", "/Supplement": asNumber(0) },
      "/FontDescriptor": pdf.objects.add({ value: descriptor }),
      "/DW": asNumber(ADVANCE),
      "/CIDToGIDMap": await pdf.addStream({}, shorts(0, ...new Array(this.codes.size).fill(1))),
    };
    return {
      "/Type": "/Font",
      "/Subtype": "/Type0",
      "/BaseFont": NAME,
      "/Encoding": "/Identity-H",
      "/DescendantFonts": [pdf.objects.add({ value: glyphs })],
      "/ToUnicode": await pdf.addStream(
        {},
        toUnicodeMap(
          [...this.codes].map(([character, code]) => [code, character]),
          2,
        ),
      ),
    };
  }
}
