import { appendFileSync, createReadStream, statSync } from "node:fs";
import { open } from "node:fs/promises";
import { join } from "node:path";
import { type Pack, pack } from "tar-stream";
import { MB } from "../../core/units";
import { CHECKSUMS, checksumLine } from "./layout";

async function addEntry(tar: Pack, name: string, path: string): Promise<Bun.SHA256> {
  const { size, mtime } = statSync(path);
  const hash = new Bun.SHA256();
  const { promise: ended, resolve, reject } = Promise.withResolvers<void>();
  const entry = tar.entry({ name, size, mtime, mode: 0o600 }, (error) => (error ? reject(error) : resolve()));
  entry.on("error", reject);
  async function copy(): Promise<void> {
    for await (const chunk of createReadStream(path, { highWaterMark: Math.min(MB, size + 1) })) {
      hash.update(chunk);
      if (entry.destroyed) return;
      if (!entry.write(chunk)) await new Promise<void>((drained) => entry.once("drain", drained));
    }
    entry.end(undefined);
  }
  await Promise.all([ended, copy()]);
  return hash;
}

/** Writes a new tar file of the named files in `folder`, and their checksums. */
export async function packFolder(
  folder: string,
  names: Iterable<string>,
  path: string,
  signal: AbortSignal,
): Promise<void> {
  await using file = await open(path, "wx", 0o600);
  const tar = pack();
  const checksums = join(folder, CHECKSUMS);

  async function fill(): Promise<void> {
    for (const name of names) {
      appendFileSync(checksums, checksumLine(name, await addEntry(tar, name, join(folder, name))));
    }
    await addEntry(tar, CHECKSUMS, checksums);
    tar.finalize();
  }

  const filled = fill().catch((error) => tar.destroy(error));
  try {
    for await (const chunk of tar as AsyncIterable<Uint8Array>) {
      signal.throwIfAborted();
      for (let done = 0; done < chunk.length; ) done += (await file.write(chunk, done)).bytesWritten;
    }
  } finally {
    await filled;
  }
  await file.sync();
}
