import { Readable } from "node:stream";
import { splitExtension } from "../catalog/formats";
import type { StoredFile } from "../core/records";
import type { Context } from "../service/context";
import { downloadUrl } from "../service/files";
import { attachment, attachmentName } from "../storage/attachment";

export function streamResponse(chunks: AsyncIterable<Uint8Array>, filename: string, mime: string): Response {
  const headers = {
    "content-type": mime,
    "content-disposition": attachment(filename),
    "content-security-policy": "default-src 'none'; sandbox",
    "x-content-type-options": "nosniff",
    "cache-control": "no-store",
  };
  // Given an async iterable, Bun asks for the next chunk only when the client has taken the last.
  return new Response(chunks, { headers });
}

export async function fileResponse(context: Context, file: StoredFile, range?: string | null): Promise<Response> {
  const { storage } = context;
  if (storage.serve)
    return storage.serve(
      new Request(await downloadUrl(context, file, "http://localhost"), { headers: range ? { range } : {} }),
    );
  return streamResponse(storage.open(file.storageKey, file.sizeBytes).stream(), file.name, file.mime);
}

/** Names that differ only in case would overwrite each other on Windows and macOS. */
function distinctNames(files: StoredFile[]): string[] {
  const taken = new Set<string>();
  return files.map((file) => {
    const wanted = attachmentName(file.name).replaceAll(":", "_");
    const { stem } = splitExtension(wanted);
    let name = wanted;
    for (let copy = 2; taken.has(name.toLowerCase()); copy++) name = `${stem} (${copy})${wanted.slice(stem.length)}`;
    taken.add(name.toLowerCase());
    return name;
  });
}

/** Reads one file at a time, as the client takes it. A file that cannot be read breaks the connection. */
export async function zipResponse({ storage }: Context, files: StoredFile[], filename: string): Promise<Response> {
  const { ZipArchive } = await import("archiver");
  const names = distinctNames(files);
  async function* chunks(): AsyncGenerator<Uint8Array> {
    const zip = new ZipArchive({ store: true });
    const sources = files.map((file, index) => {
      const bytes = async function* (): AsyncGenerator<Uint8Array> {
        // Opened only at its turn: archiver starts to read every entry as soon as it is added.
        await turns[index]?.promise;
        yield* storage.open(file.storageKey, file.sizeBytes).stream();
        turns[index + 1]?.resolve();
      };
      return Readable.from(bytes(), { objectMode: false }).on("error", (error) => zip.destroy(error));
    });
    const turns = files.map(() => Promise.withResolvers<void>());
    turns[0]?.resolve();
    for (const [index, source] of sources.entries())
      zip.append(source, { name: names[index] ?? "", date: new Date(files[index]?.createdAt ?? 0) });
    zip.finalize().catch(() => undefined);
    try {
      yield* zip;
    } finally {
      for (const source of sources) source.destroy();
    }
  }
  return streamResponse(chunks(), filename, "application/zip");
}
