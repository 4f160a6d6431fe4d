import { CString, dlopen, type Pointer, ptr, read } from "bun:ffi";

// FreeType reads every kind of font program that a PDF can hold. It is installed wherever poppler is.

/** Where the fields lie in FreeType's public records, on a 64-bit machine. */
const FACE = { flags: 16, glyphCount: 32, charmapCount: 72, charmaps: 80, unitsPerEm: 136, slot: 152 };
const CHARMAP = { platform: 12, encoding: 14 };
const SLOT = { advance: 80, contourCount: 200, pointCount: 202, points: 208, tags: 216, contours: 224 };
const IS_SFNT = 1 << 3;
const IS_CID_KEYED = 1 << 12;
const LOAD_UNSCALED = 1;
const LONGEST_NAME = 128;

function openLibrary() {
  const { symbols } = dlopen("libfreetype.so.6", {
    FT_Init_FreeType: { args: ["ptr"], returns: "i32" },
    FT_New_Memory_Face: { args: ["ptr", "ptr", "i64", "i64", "ptr"], returns: "i32" },
    FT_Done_Face: { args: ["ptr"], returns: "i32" },
    FT_Set_Charmap: { args: ["ptr", "ptr"], returns: "i32" },
    FT_Get_Char_Index: { args: ["ptr", "u64"], returns: "u32" },
    FT_Get_Name_Index: { args: ["ptr", "ptr"], returns: "u32" },
    FT_Get_Glyph_Name: { args: ["ptr", "u32", "ptr", "u32"], returns: "i32" },
    FT_Load_Glyph: { args: ["ptr", "u32", "i32"], returns: "i32" },
    FT_Get_CID_From_Glyph_Index: { args: ["ptr", "u32", "ptr"], returns: "i32" },
    FT_Get_Font_Format: { args: ["ptr"], returns: "ptr" },
  });
  const handle = new BigUint64Array(1);
  symbols.FT_Init_FreeType(handle);
  return { ...symbols, handle: Number(handle[0]) as Pointer };
}

let library: ReturnType<typeof openLibrary> | undefined;

function freetype(): ReturnType<typeof openLibrary> {
  library ??= openLibrary();
  return library;
}

const pointerAt = (record: Pointer, offset: number): Pointer => read.ptr(record, offset) as Pointer;

/** In thousandths of the font's size, as all measures here are. */
export type Point = { x: number; y: number; isOnCurve: boolean };
export type Outline = { width: number; contours: Point[][] };

/** A font's table from codes to glyphs, by its platform and encoding, such as "3,1" for Unicode. */
export type Charmap = `${number},${number}`;

/** A font program. Glyph 0 is the one that stands for any missing glyph. */
export class Face {
  readonly charmaps = new Map<Charmap, Pointer>();
  /** "TrueType", "Type 1" or "CFF". */
  readonly format: string;
  readonly glyphCount: number;
  /** Whether it is a TrueType or OpenType file. */
  readonly isSfnt: boolean;
  /** Such a font's glyphs are asked for by their CIDs. */
  readonly isCidKeyed: boolean;
  private readonly scale: number;

  private constructor(
    private readonly face: Pointer,
    /** FreeType reads from these bytes for as long as the face is open. */
    readonly data: Buffer,
  ) {
    this.format = new CString(freetype().FT_Get_Font_Format(face) as Pointer).toString();
    this.glyphCount = read.i32(face, FACE.glyphCount);
    this.isSfnt = (read.i32(face, FACE.flags) & IS_SFNT) !== 0;
    this.isCidKeyed = (read.i32(face, FACE.flags) & IS_CID_KEYED) !== 0;
    this.scale = 1000 / (read.u16(face, FACE.unitsPerEm) || 1000);
    for (let at = 0; at < read.i32(face, FACE.charmapCount); at++) {
      const charmap = pointerAt(pointerAt(face, FACE.charmaps), at * 8);
      this.charmaps.set(`${read.u16(charmap, CHARMAP.platform)},${read.u16(charmap, CHARMAP.encoding)}`, charmap);
    }
  }

  /** Undefined for data that is not a font. */
  static open(data: Buffer | undefined): Face | undefined {
    if (!data?.length) return undefined;
    const face = new BigUint64Array(1);
    const failed = freetype().FT_New_Memory_Face(freetype().handle, ptr(data), data.length, 0, face);
    return failed ? undefined : new Face(Number(face[0]) as Pointer, data);
  }

  close(): void {
    freetype().FT_Done_Face(this.face);
  }

  glyphAt(charmap: Charmap, code: number | undefined): number {
    const table = this.charmaps.get(charmap);
    if (!table || code === undefined || freetype().FT_Set_Charmap(this.face, table)) return 0;
    return freetype().FT_Get_Char_Index(this.face, code);
  }

  /** `name` has its slash, as in a PDF. */
  glyphNamed(name: string | undefined): number {
    return name ? freetype().FT_Get_Name_Index(this.face, Buffer.from(`${name.slice(1)}\0`, "latin1")) : 0;
  }

  nameOf(glyph: number): string | undefined {
    const name = Buffer.alloc(LONGEST_NAME);
    if (freetype().FT_Get_Glyph_Name(this.face, glyph, name, name.length)) return undefined;
    return `/${name.toString("latin1", 0, name.indexOf(0))}`;
  }

  cidOf(glyph: number): number {
    const cid = new Uint32Array(1);
    return freetype().FT_Get_CID_From_Glyph_Index(this.face, glyph, cid) ? glyph : (cid[0] ?? 0);
  }

  /** Undefined for a glyph that is missing or damaged. */
  widthOf(glyph: number): number | undefined {
    if (freetype().FT_Load_Glyph(this.face, glyph, LOAD_UNSCALED)) return undefined;
    return read.i32(pointerAt(this.face, FACE.slot), SLOT.advance) * this.scale;
  }

  outlineOf(glyph: number): Outline | undefined {
    const width = this.widthOf(glyph);
    if (width === undefined) return undefined;
    const slot = pointerAt(this.face, FACE.slot);
    const contours: Point[][] = [];
    let at = 0;
    for (let contour = 0; contour < read.u16(slot, SLOT.contourCount); contour++) {
      const points: Point[] = [];
      for (; at <= read.u16(pointerAt(slot, SLOT.contours), contour * 2); at++) {
        points.push({
          x: read.i32(pointerAt(slot, SLOT.points), at * 16) * this.scale,
          y: read.i32(pointerAt(slot, SLOT.points), at * 16 + 8) * this.scale,
          isOnCurve: (read.u8(pointerAt(slot, SLOT.tags), at) & 1) === 1,
        });
      }
      contours.push(points);
    }
    return { width, contours };
  }
}
