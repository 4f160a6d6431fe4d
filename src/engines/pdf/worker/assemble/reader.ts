import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { constants, inflateSync } from "node:zlib";
import { MB } from "../../../../core/units";
import { undoPngPredictor } from "../predictor";
import { type Dict, IrregularPdf, isDict, Parser, Reference, type Value } from "./syntax";

// This reads only sound, unencrypted files, and guesses nothing. qpdf rewrites any other file first.
// It exists because qpdf takes a process for each file to show its bookmarks and tags,
// and pdf-lib ignores the cross-reference table and holds every stream in memory.

/** A stream's value is its dictionary. Its data stays in the file. */
type Stored = { value: Value; stream?: { start: number; length: number } };

/** Where the cross-reference table says that an object is. Null is a deleted one. */
type Location = { offset: number; generation: number } | { container: number } | null;

const FIRST_READ_BYTES = 1024;
const MAX_OBJECT_BYTES = 64 * MB;
const MAX_DECODED_BYTES = 400 * MB;
/** PDF's own limit on the objects in a file. */
const MAX_OBJECTS = 8_388_607;

function expect(condition: unknown, problem: string): asserts condition {
  if (!condition) throw new IrregularPdf(problem);
}

/** All the objects of one file. Opening reads and checks every one of them, but for the data of streams. */
export class PdfReader implements Disposable {
  readonly size: number;
  version = "";
  trailer: Dict = {};
  private readonly file: number;
  private readonly locations = new Map<number, Location>();
  private readonly objects = new Map<number, Stored>();
  private readonly unpackedContainers = new Set<number>();
  private nextAddedId = -1;

  /** With `onDemand`, an object is read only when it is asked for, and `values` gives only those. */
  constructor(path: string, { onDemand = false } = {}) {
    this.file = openSync(path, "r");
    this.size = fstatSync(this.file).size;
    try {
      this.readTables();
      if (!onDemand) for (const id of this.locations.keys()) this.stored(id);
    } catch (error) {
      closeSync(this.file);
      throw error;
    }
  }

  [Symbol.dispose](): void {
    closeSync(this.file);
  }

  /** Follows a reference. A stream gives its dictionary. */
  resolve(value: Value | undefined): Value | undefined {
    return value instanceof Reference ? (this.stored(value.id)?.value ?? undefined) : (value ?? undefined);
  }

  dict(value: Value | undefined): Dict | undefined {
    const found = this.resolve(value);
    return isDict(found) ? found : undefined;
  }

  /** A single value counts as a list of one, as it does in many places of a PDF. */
  list(value: Value | undefined): Value[] {
    const found = this.resolve(value);
    if (Array.isArray(found)) return found;
    return found === undefined || value === undefined ? [] : [value];
  }

  /** Gives a direct value a number, so that it can be told apart and shared. */
  indirect(value: Value): Reference {
    if (value instanceof Reference) return value;
    this.objects.set(this.nextAddedId, { value });
    return new Reference(this.nextAddedId--);
  }

  *values(): Generator<Value> {
    for (const { value } of this.objects.values()) yield value;
  }

  /** A stream's data as it is stored, or undefined for any other value. */
  rawData(value: Value | undefined): Buffer | undefined {
    const stream = value instanceof Reference ? this.stored(value.id)?.stream : undefined;
    return stream && this.read(stream.start, stream.length);
  }

  /** Empty for a value that is not a stream. */
  decodedData(value: Value | undefined): Buffer {
    return this.decode(this.dict(value) ?? {}, this.rawData(value) ?? Buffer.alloc(0));
  }

  private decode(dict: Dict, raw: Buffer): Buffer {
    const filters = this.list(dict["/Filter"]).map((filter) => this.resolve(filter));
    if (filters.length === 0 || raw.length === 0) return raw;
    expect(filters.join() === "/FlateDecode", "A stream has a rare filter.");
    let data: Buffer;
    try {
      data = inflateSync(raw, { finishFlush: constants.Z_SYNC_FLUSH, maxOutputLength: MAX_DECODED_BYTES });
    } catch {
      throw new IrregularPdf("A stream cannot be decompressed.");
    }
    const parameters = this.dict(this.list(dict["/DecodeParms"])[0]) ?? {};
    const setting = (key: string, usual: number): number => Number(this.resolve(parameters[key]) ?? usual);
    if (setting("/Predictor", 1) === 1) return data;
    const isBytewise = setting("/Colors", 1) === 1 && setting("/BitsPerComponent", 8) === 8;
    const columns = setting("/Columns", 1);
    expect(setting("/Predictor", 1) >= 10 && isBytewise && columns >= 1, "A stream has a rare predictor.");
    const plain = undoPngPredictor(data, Math.floor(columns), 1);
    expect(plain, "A row has an unknown predictor.");
    return plain;
  }

  private read(start: number, length: number): Buffer {
    const bytes = Buffer.allocUnsafe(Math.max(0, Math.min(length, this.size - start)));
    return bytes.subarray(0, readSync(this.file, bytes, 0, bytes.length, start));
  }

  private readonly generationOf = (id: number): number => {
    const location = this.locations.get(id);
    return location && "generation" in location ? location.generation : 0;
  };

  /** Nothing says how long an object is, so this reads ever more of the file until `parse` succeeds. */
  private parseAt<Result>(offset: number, parse: (text: string) => Result): Result {
    expect(Number.isSafeInteger(offset) && offset > 0 && offset < this.size, "An offset lies outside the file.");
    for (let length = FIRST_READ_BYTES; ; length *= 8) {
      try {
        return parse(this.read(offset, length).toString("latin1"));
      } catch (error) {
        if (offset + length >= this.size || length >= MAX_OBJECT_BYTES) throw error;
      }
    }
  }

  private readObject(offset: number, generations?: (id: number) => number): Stored & { id: number } {
    const { id, value, start } = this.parseAt(offset, (text) => {
      const parser = new Parser(text, 0, generations);
      const id = parser.integer();
      parser.integer();
      expect(parser.word() === "obj", "An object is not where the table says.");
      const value = parser.value();
      const keyword = parser.word();
      if (keyword === "endobj") return { id, value };
      const lineEnd = /^\r?\n/.exec(text.slice(parser.position, parser.position + 2));
      expect(keyword === "stream" && lineEnd, "An object has no end.");
      return { id, value, start: offset + parser.position + lineEnd[0].length };
    });
    if (start === undefined) return { id, value };
    const length = Number(isDict(value) ? this.resolve(value["/Length"]) : undefined);
    expect(Number.isSafeInteger(length) && length >= 0, "A stream has no length.");
    expect(/^\s*endstream/.test(this.read(start + length, 16).toString("latin1")), "A stream has a wrong length.");
    return { id, value, stream: { start, length } };
  }

  private stored(id: number): Stored | undefined {
    const known = this.objects.get(id);
    const location = known ? undefined : this.locations.get(id);
    if (!location) return known;
    if ("container" in location) {
      this.unpack(location.container);
      expect(this.objects.has(id), "An object is not in its object stream.");
    } else {
      // A stream that is its own length then finds null, and does not recurse for ever.
      this.objects.set(id, { value: null });
      const object = this.readObject(location.offset, this.generationOf);
      expect(object.id === id, "An object is not where the table says.");
      this.objects.set(id, object);
    }
    return this.objects.get(id);
  }

  private unpack(container: number): void {
    if (this.unpackedContainers.has(container)) return;
    this.unpackedContainers.add(container);
    const reference = new Reference(container);
    const dict = this.dict(reference) ?? {};
    const text = `${this.decodedData(reference).toString("latin1")} `;
    const index = new Parser(text);
    const first = Number(this.resolve(dict["/First"]));
    for (let left = Number(this.resolve(dict["/N"])); left > 0; left--) {
      const id = index.integer();
      const parser = new Parser(text, first + index.integer(), this.generationOf);
      const location = this.locations.get(id);
      const isCurrent = location && "container" in location && location.container === container;
      if (isCurrent) this.objects.set(id, { value: parser.value() });
    }
  }

  /** Reads the cross-reference table of each revision, the newest first. */
  private readTables(): void {
    const version = /^%PDF-(\d\.\d)/.exec(this.read(0, 8).toString("latin1"))?.[1];
    const tail = this.read(Math.max(0, this.size - 200), 200).toString("latin1");
    const newest = /startxref\s+(\d+)\s+%%EOF[\0\s]*$/.exec(tail)?.[1];
    expect(version && newest, "The file does not start and end as a PDF does.");
    this.version = version;
    const seen = new Set<number>();
    for (let offset: Value | undefined = newest; offset !== undefined; ) {
      const at = Number(offset);
      expect(!seen.has(at), "The revisions form a loop.");
      seen.add(at);
      const isTable = /^\s*xref/.test(this.parseAt(at, (text) => text));
      const trailer: Dict = isTable ? this.readTable(at) : this.readTableStream(at);
      if (seen.size === 1) this.trailer = trailer;
      expect(trailer["/Encrypt"] === undefined, "The file is encrypted.");
      offset = trailer["/Prev"];
    }
  }

  private locate(id: number, location: Location): void {
    expect(id <= MAX_OBJECTS, "There are too many objects.");
    if (!this.locations.has(id)) this.locations.set(id, location);
  }

  private readTable(at: number): Dict {
    const { entries, trailer } = this.parseAt(at, (text) => {
      const parser = new Parser(text);
      const entries = new Map<number, Location>();
      parser.word();
      for (let first = parser.word(); first !== "trailer"; first = parser.word()) {
        const count = parser.integer();
        for (let id = Number(first); id < Number(first) + count; id++) {
          const offset = parser.integer();
          const generation = parser.integer();
          // macOS lists unused numbers as in use at offset 0.
          entries.set(id, parser.word() === "n" && offset > 0 ? { offset, generation } : null);
        }
      }
      return { entries, trailer: parser.value() };
    });
    expect(isDict(trailer), "The trailer is missing.");
    for (const [id, location] of entries) if (location) this.locate(id, location);
    // Word's files list their compressed objects as deleted, and then again in a stream.
    if (trailer["/XRefStm"]) this.readTableStream(Number(trailer["/XRefStm"]));
    for (const id of entries.keys()) this.locate(id, null);
    return trailer;
  }

  private readTableStream(at: number): Dict {
    const { value: dict, stream } = this.readObject(at);
    expect(stream && isDict(dict) && dict["/Type"] === "/XRef", "The cross-reference table is missing.");
    const data = this.decode(dict, this.read(stream.start, stream.length));
    const [typeWidth = 0, placeWidth = 0, generationWidth = 0] = this.list(dict["/W"]).map(Number);
    const spans = this.list(dict["/Index"] ?? ["0", dict["/Size"] ?? null]).map(Number);
    let position = 0;
    function field(width: number): number {
      expect(width >= 0 && position + width <= data.length, "The cross-reference table is too short.");
      let number = 0;
      for (let left = width; left > 0; left--) number = number * 256 + (data[position++] ?? 0);
      return number;
    }
    expect(placeWidth > 0, "The cross-reference table holds no offsets.");
    for (let span = 0; span < spans.length; span += 2) {
      const [first = 0, count = 0] = spans.slice(span, span + 2);
      for (let id = first; id < first + count; id++) {
        const type = typeWidth === 0 ? 1 : field(typeWidth);
        const place = field(placeWidth);
        const generation = field(generationWidth);
        if (type === 2) this.locate(id, { container: place });
        else this.locate(id, type === 1 && place > 0 ? { offset: place, generation } : null);
      }
    }
    return dict;
  }
}
