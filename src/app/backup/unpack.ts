import { appendFileSync, createReadStream, existsSync, readFileSync } from "node:fs";
import { open } from "node:fs/promises";
import { join } from "node:path";
import { extract, type Header } from "tar-stream";
import { ConvertdError, errnoOf } from "../../core/errors";
import { MB } from "../../core/units";
import { DATABASE_FILE } from "../../store/sqlite";
import {
  CHECKSUMS,
  checksumLine,
  isEntryName,
  MANIFEST,
  type Manifest,
  OBJECTS,
  parseManifest,
  SECRET,
  unusable,
} from "./layout";

export type Unpacking = {
  folder: string;
  newestSchema: number;
  keepOwner(path: string): void;
  signal: AbortSignal;
};

const FOUND_CHECKSUMS = "found-checksums";

function checkEntry({ name, type, size }: Header, isFirst: boolean, folder: string): void {
  if (isFirst && (name !== MANIFEST || size > MB)) throw unusable("it does not start with convertd's manifest");
  if (type !== "file" || !isEntryName(name) || existsSync(join(folder, CHECKSUMS))) {
    throw unusable(`it has the unexpected entry ${JSON.stringify(name.slice(0, 200))}`);
  }
  if (existsSync(join(folder, name))) throw unusable(`it has ${name} twice`);
}

async function save(chunks: AsyncIterable<Uint8Array>, path: string): Promise<Bun.SHA256> {
  await using file = await open(path, "wx", 0o600);
  const hash = new Bun.SHA256();
  for await (const chunk of chunks) {
    hash.update(chunk);
    for (let done = 0; done < chunk.length; ) done += (await file.write(chunk, done)).bytesWritten;
  }
  await file.sync();
  return hash;
}

/** Reads both lists in step, so that neither has to fit in memory. */
async function compareChecksums(folder: string): Promise<void> {
  await using stated = await open(join(folder, CHECKSUMS));
  await using found = await open(join(folder, FOUND_CHECKSUMS));
  for await (const line of found.readLines({ autoClose: false })) {
    const { buffer } = await stated.read(Buffer.alloc(line.length + 1), 0, line.length + 1);
    if (buffer.toString() !== `${line}\n`) throw unusable(`the checksums differ at ${line.split("  ")[1]}`);
  }
  if ((await stated.read(Buffer.alloc(1), 0, 1)).bytesRead > 0) throw unusable("it lacks files that it lists");
}

/** Unpacks a backup into `folder`, and throws unless all of it is there and as it was written. */
export async function unpackBackup(
  path: string,
  { folder, newestSchema, keepOwner, signal }: Unpacking,
): Promise<{ manifest: Manifest; objects: number }> {
  const tar = extract();
  const source = createReadStream(path, { highWaterMark: MB, signal });
  let manifest: Manifest | undefined;
  let objects = 0;
  source.on("error", (error) => tar.destroy(error)).pipe(tar as unknown as NodeJS.WritableStream);
  try {
    for await (const entry of tar) {
      const { name } = entry.header;
      checkEntry(entry.header, !manifest, folder);
      const hash = await save(entry as AsyncIterable<Uint8Array>, join(folder, name));
      keepOwner(join(folder, name));
      if (name !== CHECKSUMS) appendFileSync(join(folder, FOUND_CHECKSUMS), checksumLine(name, hash));
      if (name.startsWith(OBJECTS) && !name.endsWith(".reserved")) objects++;
      manifest ??= parseManifest(readFileSync(join(folder, MANIFEST), "utf8"));
      if (manifest.schema > newestSchema) {
        const versions = `its schema is version ${manifest.schema}, and this one knows ${newestSchema}`;
        throw unusable(`a newer convertd wrote it (${versions}), so upgrade first`);
      }
    }
  } catch (error) {
    signal.throwIfAborted();
    if (error instanceof ConvertdError || (errnoOf(error) && "syscall" in (error as Error))) throw error;
    throw unusable(manifest ? "it is cut off or damaged" : "it is not a plain tar file from convertd backup");
  } finally {
    source.destroy();
  }
  if (!manifest) throw unusable("it is empty");
  const lacking = [DATABASE_FILE, SECRET, CHECKSUMS].find((name) => !existsSync(join(folder, name)));
  if (lacking) throw unusable(`it is cut off before ${lacking}`);
  await compareChecksums(folder);
  return { manifest, objects };
}
