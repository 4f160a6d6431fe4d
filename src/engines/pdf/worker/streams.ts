import { promisify } from "node:util";
import { deflate, inflate } from "node:zlib";
import { decodePDFRawStream, PDFContext, PDFRawStream } from "pdf-lib";
import { MB } from "../../../core/units";
import type { Dict, Objects, Value } from "./objects";
import { undoPngPredictor } from "./predictor";
import { qpdf } from "./qpdf";
import { tokensOf } from "./tokens";

/** A stream is read from its place in the file when it is needed, so that no copy of all of them is ever made. */
export type Stream = { reference: string; dict: Dict; length: number; read(): Promise<Buffer> };

export type Streams = ReadonlyMap<string, Stream>;

export type Filter = { name: string; parameters: Dict };

/** A stream's bytes with the general filters undone. `codec` is a picture's own, such as JPEG, if one remains. */
export type Unpacked = { data: Buffer; codec?: Filter };

/** What replaces a stream: its bytes, and the entries of its dictionary that change. Null removes an entry. */
export type Encoded = { data: Buffer; entries: Dict };

const LONGEST_DICTIONARY = 64 * 1024;
const PICTURE_CODECS = ["/DCTDecode", "/JPXDecode", "/CCITTFaxDecode", "/JBIG2Decode"];
const OLD_FILTERS = ["/LZWDecode", "/ASCII85Decode", "/ASCIIHexDecode", "/RunLengthDecode"];

/** The most that a stream other than a picture is unpacked to. */
export const LARGEST_UNPACKED = 64 * MB;

export function numberIn(objects: Objects, value: Value | undefined): number | undefined {
  const found = objects.resolve(value);
  return typeof found === "string" && found[0] === "#" ? Number(found.slice(1)) : undefined;
}

export const asNumber = (number: number): string => `#${number}`;

export function numbersIn(objects: Objects, value: Value | undefined): number[] {
  return objects.list(value).map((item) => numberIn(objects, item) ?? Number.NaN);
}

function startOfData(head: string): number | undefined {
  for (const { kind, text, end } of tokensOf(head)) {
    if (kind !== "word") continue;
    if (text === "endobj") return undefined;
    if (text === "stream") return end + (head.startsWith("\r\n", end) ? 2 : 1);
  }
  return undefined;
}

/** Lists where the file's objects start. */
export async function streamTable(inputFile: string): Promise<string> {
  let table = "";
  await qpdf({ inputFile, showXref: "" }, (line) => {
    if (line.includes("offset")) table += `${line}\n`;
  });
  return table;
}

/** `table` is what `streamTable` gives. A stream that does not end where it says is left out. */
export async function locateStreams(path: string, table: string, objects: Objects): Promise<Streams> {
  const file = Bun.file(path);
  const bytesAt = async (start: number, length: number): Promise<Buffer> =>
    Buffer.from(await file.slice(start, start + length).arrayBuffer());
  const textAt = async (start: number, length: number): Promise<string> =>
    (await bytesAt(start, length)).toString("latin1");

  // Offsets count from the header, which need not be the first thing in the file.
  const header = Math.max(0, (await textAt(0, 1024)).indexOf("%PDF-"));
  const streams = new Map<string, Stream>();
  for (const [, id, generation, offset] of table.matchAll(/^(\d+)\/(\d+): uncompressed; offset = (\d+)/gm)) {
    const reference = `${id} ${generation} R`;
    const dict = objects.dict(reference);
    const length = numberIn(objects, dict?.["/Length"]);
    if (!dict || length === undefined || length < 0 || dict["/F"]) continue;
    const position = header + Number(offset);
    const skip = startOfData(await textAt(position, LONGEST_DICTIONARY));
    if (skip === undefined || !/^\s*endstream/.test(await textAt(position + skip + length, 16))) continue;
    streams.set(reference, { reference, dict, length, read: () => bytesAt(position + skip, length) });
  }
  return streams;
}

export function filtersOf(objects: Objects, dict: Dict): Filter[] {
  const parameters = [objects.resolve(dict["/DecodeParms"])].flat();
  return [objects.resolve(dict["/Filter"]) ?? []].flat().map((name, position) => ({
    name: String(objects.resolve(name)),
    parameters: objects.dict(parameters[position]) ?? {},
  }));
}

function undoPredictor(objects: Objects, data: Buffer, parameters: Dict): Buffer {
  const predictor = numberIn(objects, parameters["/Predictor"]) ?? 1;
  if (predictor === 1) return data;
  const colors = numberIn(objects, parameters["/Colors"]) ?? 1;
  const bits = numberIn(objects, parameters["/BitsPerComponent"]) ?? 8;
  const rowBytes = Math.ceil(((numberIn(objects, parameters["/Columns"]) ?? 1) * colors * bits) / 8);
  if (!(rowBytes >= 1)) throw new Error("A predictor has rows of no length.");
  if (predictor >= 10) {
    const plain = undoPngPredictor(data, rowBytes, Math.ceil((colors * bits) / 8));
    if (!plain) throw new Error("A row has an unknown predictor.");
    return plain;
  }
  if (predictor !== 2 || bits !== 8) throw new Error("The predictor is not supported.");
  for (let at = 0; at < data.length; at++) {
    if (at % rowBytes >= colors) data[at] = (data[at] ?? 0) + (data[at - colors] ?? 0);
  }
  return data;
}

async function undoFilter(objects: Objects, data: Buffer, filter: Filter, limit: number): Promise<Buffer> {
  if (filter.name === "/FlateDecode") return promisify(inflate)(data, { maxOutputLength: limit, chunkSize: MB / 4 });
  if (!OLD_FILTERS.includes(filter.name)) throw new Error("The filter is not supported.");
  const EarlyChange = numberIn(objects, filter.parameters["/EarlyChange"]) ?? 1;
  const dict = PDFContext.create().obj({ Filter: filter.name.slice(1), DecodeParms: { EarlyChange } });
  const plain = decodePDFRawStream(PDFRawStream.of(dict, data)).getBytes(limit + 1);
  if (plain.length > limit) throw new Error("The stream is too long.");
  return Buffer.from(plain.buffer, plain.byteOffset, plain.length);
}

/** Undefined for a stream that is damaged, has an unknown filter, or unpacks to more than `limit` bytes. */
export async function unpack(objects: Objects, stream: Stream, limit: number): Promise<Unpacked | undefined> {
  if (stream.length > limit) return undefined;
  const filters = filtersOf(objects, stream.dict);
  const codec = PICTURE_CODECS.includes(filters.at(-1)?.name ?? "") ? filters.pop() : undefined;
  let data = await stream.read();
  try {
    for (const filter of data.length > 0 ? filters : []) {
      data = undoPredictor(objects, await undoFilter(objects, data, filter, limit), filter.parameters);
    }
  } catch {
    return undefined;
  }
  return { data, codec };
}

export async function deflated(data: Buffer): Promise<Encoded> {
  // On megabytes of samples, the highest level takes several times as long and saves next to nothing.
  const packed = await promisify(deflate)(data, { level: data.length > MB ? 6 : 9 });
  return { data: packed, entries: { "/Filter": "/FlateDecode", "/DecodeParms": null } };
}
