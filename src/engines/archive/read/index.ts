import { isUtf8 } from "node:buffer";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { baseName } from "../../../catalog/file-names";
import { removeTree } from "../../../system/scratch";
import { counted, drain, fileBytes, fileRange, readRange, save } from "../bytes";
import {
  type Bytes,
  compressorOf,
  corrupt,
  fileEntry,
  isSingleFile,
  type Member,
  type Members,
  type NameReader,
  utf8,
} from "../entry";
import { type Job, piped, type Source } from "../job";
import { commandFor } from "../programs";
import { checkCount, checked, checkSize, type Tally } from "../rules";
import { containerOf, listContainer } from "./containers";
import { hasMacSide } from "./disc";
import { NameSample, nameReaderFor } from "./name-encoding";
import { checkRar, checkWithBsdtar, rewrittenAsTar } from "./rar";
import { readListed, readWithSevenZip } from "./seven-zip";
import { explainedIfSplit } from "./split";
import { readTar } from "./tar";

const MAX_NAME_BYTES = 255;
const GZIP_TIME_OFFSET = 4;

/** How to read a tar, or what bsdtar rewrites as one. It has no directory, so what it needs shows only on the way. */
type TarChoices = {
  /** Whether bsdtar first rewrites sparse files as ordinary ones. Otherwise each is reported to `onSparse`. */
  fillHoles: boolean;
  onSparse(): void;
  readName: NameReader;
};

type MemberUser<Result> = (members: Members, tally: Tally) => Promise<Result>;

class SparseFileFound extends Error {}

class OldNameFound extends Error {}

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

/** The one file in a plain gz or the like is named after the upload. A long name keeps its end, where the extension is. */
function nameInside({ name: uploadName, format }: Source): string {
  const name = baseName(uploadName)
    .replace(new RegExp(`\\.${format}$`, "i"), "")
    .replace(/\p{Cc}/gu, "_");
  if (["", ".", ".."].includes(name)) return "file";
  const letters = [...name.toWellFormed()].slice(-MAX_NAME_BYTES);
  while (Buffer.byteLength(letters.join("")) > MAX_NAME_BYTES) letters.shift();
  return letters.join("");
}

/** An entry states its size before its body, so the content is saved first. */
async function* readSingleFile(job: Job, source: Source): AsyncGenerator<Member> {
  const path = join(job.folder, "content");
  const content = counted(decompressed(job, source), (bytes) => checkSize(job.settings, bytes));
  await save(path, content);
  const { size } = statSync(path);
  const stated = source.format === "gz" ? (await readRange(job.input, GZIP_TIME_OFFSET, 4)).readUInt32LE() : 0;
  const mtime = stated || Math.floor(Date.now() / 1000);
  yield { entry: fileEntry(nameInside(source), size, mtime), body: fileRange(path, 0, size) };
}

async function* readAsTar(job: Job, source: Source, choices: TarChoices): AsyncGenerator<Member> {
  const bytes = decompressed(job, source);
  const needsRewriting = source.format === "rar" || source.format === "iso" || choices.fillHoles;
  let overhead = 0;
  let hasAttributes = false;
  let hasTrailingData = false;
  yield* readTar(needsRewriting ? rewrittenAsTar(job, bytes) : bytes, {
    readName: choices.readName,
    onSparse: choices.onSparse,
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
export async function* readMembers(job: Job, source: Source, choices: TarChoices): AsyncGenerator<Member> {
  if (isSingleFile(source.format)) return yield* readSingleFile(job, source);
  if (source.format === "zip" || source.format === "7z") return yield* readWithSevenZip(job, source);
  const container = await containerOf(job, source);
  if (source.format === "iso" && (await hasMacSide(job.input))) {
    job.warn("entries_dropped", "The disc also has a side for Macs (HFS). Any file that only it holds was left out.");
  }
  if (container) return yield* readListed(job, source, await listContainer(job, source, container));
  if (source.format === "rar") await checkRar(job);
  if (source.format === "iso") await checkWithBsdtar(job);
  yield* readAsTar(job, source, choices);
}

async function* checkedMembers(
  job: Job,
  source: Source,
  tally: Tally,
  choices: Omit<TarChoices, "onSparse">,
): AsyncGenerator<Member> {
  let isSparse = false;
  const onSparse = (): void => {
    isSparse = true;
  };
  for await (const member of checked(job.settings, readMembers(job, source, { ...choices, onSparse }), tally)) {
    if (!isSparse) yield member;
    // The rest is still read, because bsdtar would not notice that it is cut off.
    else if (member.body) await drain(member.body);
  }
  if (isSparse) throw new SparseFileFound();
}

function onlyUtf8(name: Uint8Array): string {
  if (!isUtf8(name)) throw new OldNameFound();
  return utf8(name);
}

async function sampleNames(job: Job, source: Source): Promise<NameSample> {
  const sample = new NameSample();
  function readName(name: Uint8Array): string {
    sample.add(name);
    return utf8(name);
  }
  const quiet = { ...job, warn: () => undefined, progress: () => undefined };
  let count = 0;
  let bytes = 0;
  for await (const { entry, body } of readMembers(quiet, source, { fillHoles: false, onSparse() {}, readName })) {
    if (sample.isFull) break;
    bytes += entry.size;
    checkSize(job.settings, bytes);
    checkCount(job.settings, count++);
    if (body) await drain(body);
  }
  return sample;
}

async function withRestarts<Result>(job: Job, source: Source, use: MemberUser<Result>): Promise<Result> {
  const readName = source.nameEncoding === undefined ? onlyUtf8 : nameReaderFor(job, source);
  const choices = { fillHoles: false, readName };
  while (true) {
    const tally = { specials: 0, duplicates: 0 };
    try {
      return await use(checkedMembers(job, source, tally, choices), tally);
    } catch (error) {
      if (error instanceof SparseFileFound && !choices.fillHoles) choices.fillHoles = true;
      else if (error instanceof OldNameFound)
        choices.readName = nameReaderFor(job, source, await sampleNames(job, source));
      else throw error;
    }
    for (const name of readdirSync(job.folder)) await removeTree(join(job.folder, name));
  }
}

/**
 * Hands `use` the checked members of the job's input.
 * If a tar turns out to hold sparse files or names that are not UTF-8, the job's folder is emptied and `use` runs again.
 */
export async function withMembers<Result>(job: Job, source: Source, use: MemberUser<Result>): Promise<Result> {
  try {
    return await withRestarts(job, source, use);
  } catch (error) {
    throw await explainedIfSplit(job, source, error);
  }
}
