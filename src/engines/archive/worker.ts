import { statSync } from "node:fs";
import type { Facts } from "../../core/facts";
import { fileSource } from "../../core/file-source";
import { hasZipComment } from "../../readers/zip";
import { serveFunctions, type WorkerJob } from "../../system/own-workers";
import { fileRange } from "./bytes";
import { fileEntry, type Member, type Members } from "./entry";
import { archiveFacts } from "./facts";
import { type Job, type Setup, type Source, startJob, type Target } from "./job";
import type { PackedEntry } from "./names";
import { withMembers } from "./read";
import { withScanCopy } from "./scan-copy";
import { unpackFiles } from "./unpack";
import { readingShare, saveResult, writeArchive } from "./write";
import { type FileToPack, zipOfFiles } from "./write/zip";

// What the sandboxed worker can be asked to do. read/ makes one stream of members of any archive, rules.ts checks
// them as they pass, and write/ or unpack.ts takes them from there.

type Reading = { setup: Setup; source: Source };

type Repacking = Reading & { target: Target; preserveMetadata: boolean; copyForScan: boolean };

async function* withoutOwners(members: Members): AsyncGenerator<Member> {
  for await (const { entry, body } of members) yield { entry: { ...entry, owner: undefined }, body };
}

/** Returns the sizes of the members that it copied for the scanner. */
async function repack(call: WorkerJob, request: Repacking): Promise<number[]> {
  const job = await startJob(call, request.setup);
  const { source, target, preserveMetadata, copyForScan } = request;
  if (
    preserveMetadata &&
    source.format === "zip" &&
    (await hasZipComment(fileSource(job.input, statSync(job.input).size)))
  ) {
    job.warn("metadata_dropped", "The zip's comment was left out.");
  }
  const reading = { ...job, progress: (fraction: number) => job.progress(readingShare(target) * fraction) };
  const write = (members: Members) => writeArchive(job, preserveMetadata ? members : withoutOwners(members), target);
  return withMembers(reading, source, async (members, tally) => {
    let sizes: number[] = [];
    if (copyForScan) sizes = await withScanCopy(job.outputFolder, members, write);
    else await write(members);
    if (tally.specials > 0) job.warn("entries_dropped", `Devices and FIFOs were left out: ${tally.specials}.`);
    if (tally.duplicates > 0) {
      job.warn("duplicate_names", `Entries that replace an earlier one of the same name: ${tally.duplicates}.`);
    }
    return sizes;
  });
}

async function* membersOf(files: readonly FileToPack[], progress: Job["progress"]): AsyncGenerator<Member> {
  for (const [position, { path, name }] of files.entries()) {
    const { size, mtimeMs } = statSync(path);
    yield { entry: fileEntry(name, size, Math.floor(mtimeMs / 1000)), body: fileRange(path, 0, size) };
    progress((position + 1) / files.length);
  }
}

/** `entries` has one item for each input. */
async function pack(call: WorkerJob, request: { setup: Setup; entries: PackedEntry[]; target: Target }): Promise<void> {
  const job = await startJob(call, request.setup);
  const { entries, target } = request;
  const files = entries.map((entry, position) => ({ ...entry, path: job.inputs[position] ?? "" }));
  if (target.format === "zip" && target.password === undefined) return saveResult(job, zipOfFiles(files, job.progress));
  const members = membersOf(files, (fraction) => job.progress(readingShare(target) * fraction));
  return writeArchive(job, members, target);
}

/** Returns the files' names in the archive's order. Each file lies in the output folder under its position. */
async function unpack(call: WorkerJob, { setup, source }: Reading): Promise<string[]> {
  const job = await startJob(call, setup);
  return withMembers(job, source, (members, tally) => unpackFiles(job, members, tally));
}

async function readFacts(call: WorkerJob, { setup, source }: Reading): Promise<Facts> {
  return archiveFacts(await startJob(call, setup), source);
}

const FUNCTIONS = { pack, readFacts, repack, unpack };

export type ArchiveFunctions = typeof FUNCTIONS;

export function runWorker(): Promise<void> {
  return serveFunctions(FUNCTIONS);
}
