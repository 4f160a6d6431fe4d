import { once } from "node:events";
import { createReadStream, readFileSync, statSync } from "node:fs";
import type { Bytes } from "../entry";

/** A smaller file is read whole, so that its size and checksum come before its data, as streaming readers need. */
const MAX_BUFFERED_BYTES = 32 * 1024 * 1024;

export type FileToPack = { path: string; name: string; isCompressed: boolean };

/** Writes a zip without any program, and holds one file at a time. */
export async function* zipOfFiles(files: readonly FileToPack[], progress: (fraction: number) => void): Bytes {
  const { ZipArchive } = await import("archiver");
  const zip = new ZipArchive();

  async function addFiles(): Promise<void> {
    for (const [position, { path, name, isCompressed }] of files.entries()) {
      const { size, mtime } = statSync(path);
      const content =
        size <= MAX_BUFFERED_BYTES
          ? readFileSync(path)
          : createReadStream(path).on("error", (error) => zip.destroy(error));
      const written = once(zip, "entry");
      zip.append(content, { name, date: mtime, mode: 0o644, store: isCompressed || size === 0 });
      await written;
      progress((position + 1) / files.length);
    }
    await zip.finalize();
  }

  addFiles().catch((error) => zip.destroy(error));
  yield* zip;
}
