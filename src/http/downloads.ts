import { once } from "node:events";
import { Readable } from "node:stream";
import { splitExtension } from "../catalog/formats";
import type { StoredFile } from "../core/records";
import type { Context } from "../service/context";
import { downloadUrl } from "../service/files";
import { attachment, attachmentName, contentRange, parseRange, unsatisfiableRange } from "../storage/download-headers";
import { pieceReaderOf, wholeOf } from "./download-pieces";

/** By default, archiver's streams hold a megabyte each. */
const ZIP_BUFFER_BYTES = 64 * 1024;

/** The headers of an attachment that a browser neither shows nor runs. */
export function attachmentHeaders(filename: string, mime: string): Record<string, string> {
  return {
    "content-type": mime,
    "content-disposition": attachment(filename),
    "content-security-policy": "default-src 'none'; sandbox",
    "x-content-type-options": "nosniff",
    "cache-control": "no-store",
  };
}

/** Asks for the next chunk only when the client has taken the last. */
function onDemand(chunks: AsyncIterable<Uint8Array>): ReadableStream<Uint8Array> {
  const iterator = chunks[Symbol.asyncIterator]();

  async function pull(controller: ReadableStreamDefaultController<Uint8Array>): Promise<void> {
    const { done, value } = await iterator.next();
    if (done) controller.close();
    else controller.enqueue(value);
  }

  async function cancel(): Promise<void> {
    await iterator.return?.();
  }
  return new ReadableStream({ pull, cancel }, { highWaterMark: 0 });
}

export function streamResponse(chunks: AsyncIterable<Uint8Array>, filename: string, mime: string): Response {
  return new Response(onDemand(chunks), { headers: attachmentHeaders(filename, mime) });
}

/** For a store that cannot answer a request itself. `header` is the request's `Range`. */
async function responseInPieces(context: Context, file: StoredFile, header: string | null): Promise<Response> {
  const asked = parseRange(header, file.sizeBytes);
  if (asked === "unsatisfiable") return unsatisfiableRange(file.sizeBytes);
  const { start, end } = asked === "whole" ? wholeOf(file) : asked;
  const reader = pieceReaderOf(context);
  // It is read before the status is sent, so that a store that is down gives a proper error.
  const first = await reader.firstPiece(file, { start, end });

  async function* chunks(): AsyncGenerator<Uint8Array> {
    yield first;
    yield* reader.chunks(file, { start: start + first.length, end });
  }

  const isOnePiece = first.length === end - start;
  const body = isOnePiece ? first : onDemand(chunks());
  const headers = new Headers({ ...attachmentHeaders(file.name, file.mime), "accept-ranges": "bytes" });
  if (isOnePiece || asked !== "whole") headers.set("content-length", String(end - start));
  if (asked === "whole") return new Response(body, { headers });
  headers.set("content-range", contentRange(asked, file.sizeBytes));
  return new Response(body, { status: 206, headers });
}

/** Answers with a file's bytes, or with the `range` of them. */
export async function fileResponse(context: Context, file: StoredFile, range?: string | null): Promise<Response> {
  const { storage } = context;
  if (!storage.serve) return responseInPieces(context, file, range ?? null);
  const url = await downloadUrl(context, file, "http://localhost");
  return storage.serve(new Request(url, { headers: range ? { range } : {} }));
}

export type ZipEntry = { name: string; file: StoredFile };

/** One part of a path in a zip, which cannot leave the folder that the zip is unpacked in, on any system. */
function safeSegment(name: string): string {
  return attachmentName(name).replaceAll(":", "_");
}

/** An entry for a file whose name a client chose, in which a slash makes no folder. */
export function flatEntry(file: StoredFile): ZipEntry {
  return { name: safeSegment(file.name), file };
}

/** An entry for a job's output, which keeps the folders that it had in an unpacked archive. */
export function nestedEntry(file: StoredFile): ZipEntry {
  const segments = file.name.split("/").filter((segment) => segment !== "");
  return { name: segments.map(safeSegment).join("/") || safeSegment(""), file };
}

/** Numbers the names that repeat. Names that differ only in case would overwrite each other on Windows and macOS. */
function withDistinctNames(entries: ZipEntry[]): ZipEntry[] {
  // For each name that is taken, the last number that a copy of it was given.
  const lastCopy = new Map<string, number>();
  return entries.map(({ name: wanted, file }) => {
    const { stem } = splitExtension(wanted);
    let copy = lastCopy.get(wanted.toLowerCase()) ?? 1;
    let name = wanted;
    while (lastCopy.has(name.toLowerCase())) name = `${stem} (${++copy})${wanted.slice(stem.length)}`;
    lastCopy.set(name.toLowerCase(), 1);
    lastCopy.set(wanted.toLowerCase(), copy);
    return { name, file };
  });
}

/** Reads one file at a time, as the chunks are taken. */
export async function zipChunks(context: Context, entries: ZipEntry[]): Promise<AsyncIterable<Uint8Array>> {
  const { ZipArchive } = await import("archiver");

  async function* chunks(): AsyncGenerator<Uint8Array> {
    const zip = new ZipArchive({ store: true, highWaterMark: ZIP_BUFFER_BYTES });
    let source: Readable | undefined;

    async function addEntries(): Promise<void> {
      for (const { name, file } of withDistinctNames(entries)) {
        if (zip.destroyed) return;
        source = Readable.from(pieceReaderOf(context).chunks(file), { objectMode: false });
        source.on("error", (error) => zip.destroy(error));
        zip.append(source, { name, date: new Date(file.createdAt) });
        // archiver starts to read an entry as soon as it is added, so the next is added only when this one is written.
        await once(zip, "entry");
      }
      await zip.finalize();
    }

    addEntries().catch((error) => zip.destroy(error));
    try {
      yield* zip;
    } finally {
      source?.destroy();
    }
  }
  return chunks();
}

/** If the first file cannot be read, that is an error with a status. A later one cuts the connection. */
export async function zipResponse(context: Context, entries: ZipEntry[], filename: string): Promise<Response> {
  if (entries[0]) await pieceReaderOf(context).firstPiece(entries[0].file);
  return streamResponse(await zipChunks(context, entries), filename, "application/zip");
}
