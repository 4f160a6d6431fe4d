import { readFileSync } from "node:fs";
import shaperPath from "harfbuzzjs/dist/harfbuzz.wasm" with { type: "file" };
import subsetterPath from "harfbuzzjs/dist/harfbuzz-subset.wasm" with { type: "file" };

// harfbuzzjs's own wrapper cannot find its WebAssembly inside the executable, so this calls HarfBuzz's C functions.

/** Lengths are in the font's own units. `cluster` is the place in the text of the first character that it stands for. */
export type ShapedGlyph = { id: number; cluster: number; advance: number; x: number; y: number };

const WASM_PAGE = 65_536;
const READ_ONLY = 1;
const DIRECTION = { ltr: 4, rtl: 5 };
const REMOVE_INVISIBLE_CHARACTERS = 8;
/** HarfBuzz's records of a glyph and of its position both have five 32-bit fields. */
const RECORD_FIELDS = 5;
const SUBSET_FLAGS = { noHinting: 0x1, keepIds: 0x2, noLayoutClosure: 0x200 };
const DROPPED_TABLES_SET = 3;
const TABLES_THAT_PDF_IGNORES = "GSUB GPOS GDEF BASE MATH COLR CPAL STAT fvar gvar avar cvar HVAR VVAR MVAR vhea vmtx";

const compiled = new Map<string, WebAssembly.Module>();

const tagOf = (name: string): number => Buffer.from(name, "latin1").readUInt32BE();

/** One font in an instance of its own, so that all of its memory goes when the instance does. */
class Instance {
  readonly face: number;
  private readonly exports: Record<string, unknown>;

  constructor(wasmPath: string, font: Uint8Array, index: number) {
    const module = compiled.get(wasmPath) ?? new WebAssembly.Module(readFileSync(wasmPath));
    compiled.set(wasmPath, module);
    const abort = (): never => {
      throw new Error("HarfBuzz gave up.");
    };
    const env = {
      emscripten_resize_heap: (size: number) => this.growTo(size),
      _abort_js: abort,
      _setitimer_js: abort,
      _emscripten_runtime_keepalive_clear: abort,
    };
    this.exports = new WebAssembly.Instance(module, { env, wasi_snapshot_preview1: { proc_exit: abort } }).exports;
    this.call("_initialize" in this.exports ? "_initialize" : "__wasm_call_ctors");
    const blob = this.call("hb_blob_create", this.copyIn(font), font.length, READ_ONLY, 0, 0);
    this.face = this.call("hb_face_create", blob, index);
  }

  private get memory(): WebAssembly.Memory {
    return this.exports.memory as WebAssembly.Memory;
  }

  private growTo(size: number): boolean {
    this.memory.grow(Math.ceil((size - this.memory.buffer.byteLength) / WASM_PAGE));
    return true;
  }

  call(name: string, ...values: number[]): number {
    return (this.exports[name] as (...values: number[]) => number)(...values);
  }

  copyIn(bytes: Uint8Array): number {
    const pointer = this.call("malloc", bytes.length);
    if (!pointer) throw new Error("HarfBuzz is out of memory.");
    new Uint8Array(this.memory.buffer).set(bytes, pointer);
    return pointer;
  }

  integers(pointer: number, count: number): number[] {
    return [...new Int32Array(this.memory.buffer, pointer, count)];
  }

  /** A view that holds until the next call. */
  bytesOf(blob: number): Buffer {
    const pointer = this.call("hb_blob_get_data", blob, 0);
    return Buffer.from(this.memory.buffer, pointer, this.call("hb_blob_get_length", blob));
  }
}

/** An OpenType or TrueType font. */
export class Face {
  readonly unitsPerEm: number;
  private readonly hb: Instance;
  private readonly font: number;
  private readonly buffer: number;
  /** Room for what a function gives back. */
  private readonly result: number;

  /** `index` picks a font of a collection. */
  constructor(
    private readonly file: Uint8Array,
    private readonly index = 0,
  ) {
    this.hb = new Instance(shaperPath, file, index);
    this.font = this.hb.call("hb_font_create", this.hb.face);
    this.buffer = this.hb.call("hb_buffer_create");
    this.result = this.hb.copyIn(new Uint8Array(64));
    this.unitsPerEm = this.hb.call("hb_face_get_upem", this.hb.face);
  }

  /** Empty if the font has no such table. The bytes hold until the next call. */
  table(name: string): Buffer {
    return this.hb.bytesOf(this.hb.call("hb_face_reference_table", this.hb.face, tagOf(name)));
  }

  advanceOf(glyph: number): number {
    return this.hb.call("hb_font_get_glyph_h_advance", this.font, glyph);
  }

  /** How far a glyph's ink reaches above and below the baseline. */
  reachOf(glyph: number): { above: number; below: number } {
    this.hb.call("hb_font_get_glyph_extents", this.font, glyph, this.result);
    const [, top = 0, , height = 0] = this.hb.integers(this.result, 4);
    return { above: top, below: -(top + height) };
  }

  /** The glyphs for a part of a line, from left to right. The rest of the line decides how its ends join. */
  shape(line: string, start: number, end: number, direction: keyof typeof DIRECTION): ShapedGlyph[] {
    const { hb, buffer } = this;
    const text = hb.copyIn(Buffer.from(line, "utf16le"));
    hb.call("hb_buffer_reset", buffer);
    hb.call("hb_buffer_set_flags", buffer, REMOVE_INVISIBLE_CHARACTERS);
    hb.call("hb_buffer_add_utf16", buffer, text, line.length, start, end - start);
    hb.call("free", text);
    hb.call("hb_buffer_set_direction", buffer, DIRECTION[direction]);
    hb.call("hb_buffer_guess_segment_properties", buffer);
    hb.call("hb_shape", this.font, buffer, 0, 0);
    const length = hb.call("hb_buffer_get_length", buffer);
    const glyphs = hb.call("hb_buffer_get_glyph_infos", buffer, 0);
    const positions = hb.call("hb_buffer_get_glyph_positions", buffer, 0);
    return Array.from({ length }, (_, at) => {
      const [id = 0, , cluster = 0] = hb.integers(glyphs + at * RECORD_FIELDS * 4, RECORD_FIELDS);
      const [advance = 0, , x = 0, y = 0] = hb.integers(positions + at * RECORD_FIELDS * 4, RECORD_FIELDS);
      return { id, cluster, advance, x, y };
    });
  }

  /** A font file with only these glyphs. With `keepIds`, the others leave gaps, so that no glyph's number changes. */
  subset(glyphs: Iterable<number>, { keepIds }: { keepIds: boolean }): Buffer {
    const hb = new Instance(subsetterPath, this.file, this.index);
    const input = hb.call("hb_subset_input_create_or_fail");
    const kept = hb.call("hb_subset_input_glyph_set", input);
    for (const glyph of glyphs) hb.call("hb_set_add", kept, glyph);
    const dropped = hb.call("hb_subset_input_set", input, DROPPED_TABLES_SET);
    for (const name of TABLES_THAT_PDF_IGNORES.split(" ")) hb.call("hb_set_add", dropped, tagOf(name));
    const { noHinting, noLayoutClosure } = SUBSET_FLAGS;
    hb.call("hb_subset_input_set_flags", input, noHinting | noLayoutClosure | (keepIds ? SUBSET_FLAGS.keepIds : 0));
    const subset = hb.call("hb_subset_or_fail", hb.face, input);
    if (!subset) throw new Error("HarfBuzz could not cut the font down.");
    return Buffer.from(hb.bytesOf(hb.call("hb_face_reference_blob", subset)));
  }
}
