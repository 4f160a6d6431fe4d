import { readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { type Dict, isReference, type Objects, type Value } from "../../worker/objects";
import { qpdf } from "../../worker/qpdf";
import { loadObjects } from "../../worker/rewrite";
import { LARGEST_UNPACKED, locateStreams, type Stream, type Streams, streamTable, unpack } from "../../worker/streams";

/** A PDF while edits change it. Its objects are in memory, and the data of its streams stays in files. */
export class EditedPdf {
  /** Options for the qpdf job that writes the result, such as its encryption. */
  readonly writing: Record<string, unknown> = {};
  /** The password that opens the result, if `writing` encrypts it. */
  resultPassword: string | undefined;
  /** The file whose text the result must still have, once an edit has called `guardText`. */
  guardedPath: string | undefined;
  private storedStreams: Promise<Streams> | undefined;
  private readonly newStreams = new Map<string, Stream>();
  private savedPath: string | undefined;
  private fileCount = 0;

  private constructor(
    private path: string,
    /** `save` and `continueFrom` replace these, so no object or reference may be kept across a call of either. */
    public objects: Objects,
    private readonly folder: string,
  ) {}

  static async open(path: string, folder: string): Promise<EditedPdf> {
    return new EditedPdf(path, await loadObjects(path, folder), folder);
  }

  /** The file as it was last read, without the edits since. */
  get storedPath(): string {
    return this.path;
  }

  /** For an edit that has put the text at risk. The result's text is then compared with that of the file as last read. */
  guardText(): void {
    this.guardedPath ??= this.path;
  }

  /** A path for a working file. It is removed when the pass ends. */
  scratchPath(name: string): string {
    return join(this.folder, `${++this.fileCount}-${name}`);
  }

  /** A stream as it is stored, whether it is the file's own or an edit has written it. */
  async stream(value: Value | undefined): Promise<Stream | undefined> {
    if (!isReference(value)) return undefined;
    const written = this.newStreams.get(value);
    if (written) return written;
    const data = this.objects.inlineData(value);
    if (data)
      return { reference: value, dict: this.objects.dict(value) ?? {}, length: data.length, read: async () => data };
    this.storedStreams ??= streamTable(this.path).then((table) => locateStreams(this.path, table, this.objects));
    return (await this.storedStreams).get(value);
  }

  /** A stream's data with its filters undone. Undefined for one that is damaged, or in a picture's own encoding. */
  async streamData(value: Value | undefined): Promise<Buffer | undefined> {
    const stream = await this.stream(value);
    const unpacked = stream && (await unpack(this.objects, stream, LARGEST_UNPACKED));
    return unpacked?.codec ? undefined : unpacked?.data;
  }

  /** `data` must be encoded as `dict` says. Data with no filter is compressed when the file is written. */
  async setStream(reference: string, dict: Dict, data: Uint8Array | string): Promise<void> {
    const datafile = this.scratchPath("stream");
    const bytes = typeof data === "string" ? Buffer.from(data, "latin1") : data;
    await writeFile(datafile, bytes);
    this.useFile(reference, dict, datafile);
  }

  private useFile(reference: string, dict: Dict, datafile: string): void {
    delete dict["/Length"];
    this.objects.replace(reference, { stream: { dict, datafile } });
    this.newStreams.set(reference, {
      reference,
      dict,
      length: Bun.file(datafile).size,
      read: () => readFile(datafile),
    });
  }

  /** As `addStream`, for data that may be too large to hold in memory. */
  addStreamFromFile(dict: Dict, path: string): string {
    const reference = this.objects.add({ value: null });
    this.useFile(reference, dict, path);
    return reference;
  }

  /** As `setStream`, for a new object. Returns a reference to it. */
  async addStream(dict: Dict, data: Uint8Array | string): Promise<string> {
    const reference = this.objects.add({ value: null });
    await this.setStream(reference, dict, data);
    return reference;
  }

  /** Writes the file with the edits so far. `options` are those of a qpdf job. */
  async write(outputFile: string, options: Record<string, unknown> = {}): Promise<void> {
    const updateFromJson = join(this.folder, "changes.json");
    await writeFile(updateFromJson, this.objects.changes());
    // PDF/A requires the line break.
    await qpdf({ inputFile: this.path, updateFromJson, outputFile, newlineBeforeEndstream: "", ...options });
  }

  /**
   * Gives a file that holds the edits so far, for a program that must read them, such as a renderer.
   * That costs a rewrite, unless nothing has changed.
   */
  async save(): Promise<string> {
    if (!this.objects.hasChanges()) return this.path;
    const path = this.scratchPath("saved.pdf");
    await this.write(path);
    await this.continueFrom(path);
    return path;
  }

  /** Forgets the edits since the file was opened or saved. */
  async revert(): Promise<void> {
    this.objects = await loadObjects(this.path, this.folder);
    this.storedStreams = undefined;
    this.newStreams.clear();
  }

  /** Goes on with a working file that another program has made of this one. */
  async continueFrom(path: string): Promise<void> {
    if (this.savedPath && this.savedPath !== this.guardedPath) await rm(this.savedPath);
    this.objects = await loadObjects(path, this.folder);
    this.path = path;
    this.savedPath = path;
    this.storedStreams = undefined;
    this.newStreams.clear();
  }
}
