import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { baseName } from "../../../catalog/file-names";
import { removeTree } from "../../../system/scratch";
import { counted, drain, fileBytes, fileRange, readRange, save } from "../bytes";
import { type Bytes, compressorOf, corrupt, fileEntry, type Member, type Members, nameReader } from "../entry";
import { type Job, piped, type Source } from "../job";
import { commandFor } from "../programs";
import { checked, checkSize, type Tally } from "../rules";
import { checkRar, rewrittenAsTar } from "./rar";
import { readWithSevenZip } from "./seven-zip";
import { readTar } from "./tar";

const MAX_NAME_BYTES = 255;
const GZIP_TIME_OFFSET = 4;

/** With `fillHoles`, bsdtar first rewrites a tar's sparse files as ordinary ones. Without it, each is reported. */
type SparseFiles = { fillHoles: boolean; onSparse(): void };

class SparseFileFound extends Error {}

/** bsdtar would skip gzip's checksum, so each format's own program unpacks it. */
function decompressed(job: Job, source: Source): Bytes {
  const feed = fileBytes(job.input, job.progress);
  const compressor = compressorOf(source.format);
  if (!compressor) return feed;
  return piped(job, {
    command: [...commandFor(compressor, job.threads), "-dc", ...(compressor === "zstd" ? ["--long=31"] : [])],
    feed,
    fault: (stderr) =>
      /trailing (?:garbage|junk)/.test(stderr) ? undefined : corrupt("it cannot be decompressed", stderr),
  });
}

/** The one file in a plain gz is named after the upload. A long name keeps its end, where the extension is. */
function nameInsideGz(uploadName: string): string {
  const name = baseName(uploadName)
    .replace(/\.gz$/i, "")
    .replace(/\p{Cc}/gu, "_");
  if (["", ".", ".."].includes(name)) return "file";
  const letters = [...name.toWellFormed()].slice(-MAX_NAME_BYTES);
  while (Buffer.byteLength(letters.join("")) > MAX_NAME_BYTES) letters.shift();
  return letters.join("");
}

/** An entry states its size before its body, so the content is saved first. */
async function* readGz(job: Job, source: Source): AsyncGenerator<Member> {
  const path = join(job.folder, "content");
  const content = counted(decompressed(job, source), (bytes) => checkSize(job.settings, bytes));
  await save(path, content);
  const { size } = statSync(path);
  const mtime = (await readRange(job.input, GZIP_TIME_OFFSET, 4)).readUInt32LE() || Math.floor(Date.now() / 1000);
  yield { entry: fileEntry(nameInsideGz(source.name), size, mtime), body: fileRange(path, 0, size) };
}

async function* readAsTar(job: Job, source: Source, sparse: SparseFiles): AsyncGenerator<Member> {
  const bytes = decompressed(job, source);
  const needsRewriting = source.format === "rar" || sparse.fillHoles;
  let overhead = 0;
  let hasAttributes = false;
  let hasTrailingData = false;
  yield* readTar(needsRewriting ? rewrittenAsTar(job, bytes) : bytes, {
    readName: nameReader(source.nameEncoding, "cp1252"),
    onSparse: sparse.onSparse,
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
  if (hasTrailingData) job.warn("trailing_data_dropped", "Data after the end of the tar was left out.");
  if (hasAttributes) job.warn("attributes_dropped", "Extended attributes and access control lists were left out.");
}

/** The members of any archive, as it states them. Nothing has checked their names. */
export async function* readMembers(job: Job, source: Source, sparse: SparseFiles): AsyncGenerator<Member> {
  if (source.format === "gz") return yield* readGz(job, source);
  if (source.format === "zip" || source.format === "7z") return yield* readWithSevenZip(job, source);
  if (source.format === "rar") await checkRar(job);
  yield* readAsTar(job, source, sparse);
}

async function* checkedMembers(job: Job, source: Source, tally: Tally, fillHoles: boolean): AsyncGenerator<Member> {
  let isSparse = false;
  const onSparse = (): void => {
    isSparse = true;
  };
  for await (const member of checked(job.settings, readMembers(job, source, { fillHoles, onSparse }), tally)) {
    if (!isSparse) yield member;
    // The rest is still read, because bsdtar would not notice that it is cut off.
    else if (member.body) await drain(member.body);
  }
  if (isSparse) throw new SparseFileFound();
}

/**
 * Hands `use` the checked members of the job's input.
 * If a tar turns out to hold sparse files, the job's folder is emptied and `use` runs again, with the holes filled.
 */
export async function withMembers<Result>(
  job: Job,
  source: Source,
  use: (members: Members, tally: Tally) => Promise<Result>,
): Promise<Result> {
  function attempt(fillHoles: boolean): Promise<Result> {
    const tally = { specials: 0, duplicates: 0 };
    return use(checkedMembers(job, source, tally, fillHoles), tally);
  }
  try {
    return await attempt(false);
  } catch (error) {
    if (!(error instanceof SparseFileFound)) throw error;
    for (const name of readdirSync(job.folder)) await removeTree(join(job.folder, name));
    return attempt(true);
  }
}
