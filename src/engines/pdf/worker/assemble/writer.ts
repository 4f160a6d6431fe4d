import { closeSync, openSync, writeFileSync, writeSync } from "node:fs";
import { ConvertdError, errnoOf } from "../../../../core/errors";
import { MB } from "../../../../core/units";
import { outputTooLarge } from "../../../../system/worker-programs";
import { type Dict, Reference, spell, type Value } from "./syntax";

/** The version is filled in at the end. The comment's high bytes tell programs that the file is binary. */
const HEADER = "%PDF-1.4\n%\xe2\xe3\xcf\xd3\n";
const VERSION_OFFSET = "%PDF-".length;
/** A cross-reference table has ten digits for each offset. */
const MAX_FILE_BYTES = 9_999_999_999;

/** Writes a PDF object by object, and holds on to nothing but their offsets. */
export class PdfWriter implements Disposable {
  private readonly file: number;
  /** By object number, from 1. */
  private readonly offsets: (number | undefined)[] = [];
  private readonly digest = new Bun.CryptoHasher("md5");
  private pending: Buffer[] = [];
  private pendingBytes = 0;
  private size = 0;

  constructor(path: string) {
    this.file = openSync(path, "w");
    this.append(HEADER);
  }

  [Symbol.dispose](): void {
    closeSync(this.file);
  }

  /** Gives an object its number before it is written. */
  reserve(): Reference {
    return new Reference(this.offsets.push(undefined));
  }

  put(reference: Reference, value: Value | undefined): Reference {
    this.offsets[reference.id - 1] = this.size;
    this.append(`${reference.id} 0 obj\n${spell(value)}\nendobj\n`);
    return reference;
  }

  add(value: Value): Reference {
    return this.put(this.reserve(), value);
  }

  putStream(reference: Reference, dict: Dict, data: Buffer): Reference {
    this.offsets[reference.id - 1] = this.size;
    this.append(`${reference.id} 0 obj\n${spell({ ...dict, "/Length": `${data.length}` })}\nstream\n`);
    this.append(data);
    this.append("\nendstream\nendobj\n");
    return reference;
  }

  finish(version: string, trailer: Dict): void {
    for (const [at, offset] of this.offsets.entries()) if (offset === undefined) this.put(new Reference(at + 1), null);
    const tableOffset = this.size;
    const count = `${this.offsets.length + 1}`;
    const id = `(${this.digest.copy().digest().toString("latin1")}`;
    const rows = this.offsets.map((offset) => `${`${offset}`.padStart(10, "0")} 00000 n \n`);
    this.append(`xref\n0 ${count}\n0000000000 65535 f \n${rows.join("")}`);
    this.append(`trailer\n${spell({ ...trailer, "/Size": count, "/ID": [id, id] })}\n`);
    this.append(`startxref\n${tableOffset}\n%%EOF\n`);
    this.flush();
    writeSync(this.file, version, VERSION_OFFSET);
  }

  private append(content: string | Buffer): void {
    const bytes = typeof content === "string" ? Buffer.from(content, "latin1") : content;
    // The file's identifier need only differ between files, so the start of each piece is enough.
    this.digest.update(bytes.length > 256 ? bytes.subarray(0, 256) : bytes);
    this.pending.push(bytes);
    this.pendingBytes += bytes.length;
    this.size += bytes.length;
    if (this.size > MAX_FILE_BYTES) throw new ConvertdError("limit_exceeded", "The PDF would be larger than 10 GB.");
    if (this.pendingBytes > MB) this.flush();
  }

  private flush(): void {
    try {
      writeFileSync(this.file, Buffer.concat(this.pending));
    } catch (error) {
      throw errnoOf(error) === "EFBIG" ? outputTooLarge() : error;
    }
    this.pending = [];
    this.pendingBytes = 0;
  }
}
