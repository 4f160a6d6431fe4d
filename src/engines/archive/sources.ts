import { stat } from "node:fs/promises";
import { join } from "node:path";
import type { FormatId } from "../../catalog/formats";
import { ConvertdError } from "../../core/errors";
import { byteReader, drain, fileBytes, fileRange, save } from "./bytes";
import { type Bytes, corrupt, type Member, nameReader } from "./entry";
import { commandOf, type EngineId, type Job, piped } from "./programs";
import { checkRarEnd } from "./rar-end";
import { checkSize } from "./rules";
import { readWithSevenZip } from "./seven-zip";
import { readTar } from "./tar-read";

export const COMPRESSORS: Partial<Record<FormatId, EngineId>> = {
  gz: "gzip",
  "tar.gz": "gzip",
  "tar.bz2": "bzip2",
  "tar.xz": "xz",
  "tar.zst": "zstd",
};

type Progress = (fraction: number) => void;

/** bsdtar would skip gzip's checksum, so each format's own program unpacks it. */
function decompressed(job: Job, progress: Progress): Bytes {
  const feed = fileBytes(job.task.input, progress);
  const engine = COMPRESSORS[job.task.source];
  if (!engine) return feed;
  return piped(job, {
    command: commandOf(job, engine, "-dc", ...(engine === "zstd" ? ["--long=31"] : [])),
    feed,
    fault: (stderr) =>
      /trailing (?:garbage|junk)/.test(stderr) ? undefined : corrupt("it cannot be decompressed", stderr),
  });
}

function bsdtar(job: Job, feed: Bytes, ...args: string[]): Bytes {
  return piped(job, {
    command: ["bsdtar", ...args],
    feed,
    fault(stderr) {
      if (!/encrypt|support/i.test(stderr)) return corrupt("its data cannot be read", stderr);
      const what = /encrypt/i.test(stderr) ? "is locked" : "uses a feature, such as solid RAR 4 compression,";
      const message = `The archive ${what} in a way that the server cannot read. Repack it as zip or 7z.`;
      return new ConvertdError("unsupported_input", message, { cause: stderr });
    },
  });
}

async function* limited(job: Job, source: Bytes): Bytes {
  let size = 0;
  for await (const chunk of source) {
    size += chunk.length;
    checkSize(job.settings, size);
    yield chunk;
  }
}

async function* readGz(job: Job, progress: Progress): AsyncGenerator<Member> {
  const { input, inputName, workDir, signal } = job.task;
  const path = join(workDir, "content");
  await save(path, limited(job, decompressed(job, progress)), signal);
  const { size } = await stat(path);
  const header = await byteReader(fileRange(input, 0, 8)).take(8);
  const base = (inputName.split(/[/\\]/).pop() ?? "").replace(/\.gz$/i, "").replace(/\p{Cc}/gu, "_");
  const letters = [...base.toWellFormed()].slice(-255);
  while (Buffer.byteLength(letters.join("")) > 255) letters.shift();
  const name = /^\.{0,2}$/.test(base) ? "file" : letters.join("");
  const mtime = header.readUInt32LE(4) || Math.floor(Date.now() / 1000);
  yield { entry: { name, kind: "file", mode: 0o644, mtime, size, link: "" }, body: fileRange(path, 0, size) };
}

/** With `fillHoles`, bsdtar first rewrites a tar's sparse files as ordinary ones. */
export async function* readMembers(
  job: Job,
  progress: Progress,
  sparse: { fillHoles: boolean; onFound(): void },
): AsyncGenerator<Member> {
  const { task } = job;
  if (task.source === "gz") return yield* readGz(job, progress);
  if (task.source === "zip" || task.source === "7z") return yield* readWithSevenZip(job, progress);
  if (task.source === "rar") {
    // While it copies entries, bsdtar passes over some errors that it reports while it extracts them.
    await drain(
      limited(
        job,
        bsdtar(
          job,
          fileBytes(task.input, () => undefined),
          "-xOf",
          "-",
        ),
      ),
    );
    await checkRarEnd(task);
  }
  const bytes = decompressed(job, progress);
  const rewrite = task.source === "rar" || sparse.fillHoles;
  let [overhead, hasAttributes, hasTrailingData] = [0, false, false];
  yield* readTar(rewrite ? bsdtar(job, bytes, "-cPf", "-", "--format", "gnutar", "@-") : bytes, {
    readName: nameReader(task.options.name_encoding, "cp1252"),
    onSparse: sparse.onFound,
    onAttributes() {
      hasAttributes = true;
    },
    onTrailingData() {
      hasTrailingData = true;
    },
    onOverhead(size) {
      overhead += size;
      checkSize(job.settings, overhead);
    },
  });
  if (hasTrailingData) task.warn("trailing_data_dropped", "Data after the end of the tar was left out.");
  if (hasAttributes) task.warn("attributes_dropped", "Extended attributes and access control lists were left out.");
}
