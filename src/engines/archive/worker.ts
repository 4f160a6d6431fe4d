import { statSync } from "node:fs";
import type { Facts } from "../../core/facts";
import { serveFunctions, type WorkerJob } from "../../system/own-workers";
import { fileRange, save } from "./bytes";
import { fileEntry, type Member, type Members } from "./entry";
import { archiveFacts } from "./facts";
import { type Job, type Setup, type Source, startJob, type Target } from "./job";
import type { PackedEntry } from "./names";
import { withMembers } from "./read";
import { unpackFiles } from "./unpack";
import { readingShare, saveResult, writeArchive } from "./write";
import { writeTar } from "./write/tar";
import { type FileToPack, zipOfFiles } from "./write/zip";

// What the sandboxed worker can be asked to do. read/ makes one stream of members of any archive, rules.ts checks
// them as they pass, and write/ or unpack.ts takes them from there.

type Reading = { setup: Setup; source: Source };

type Copying = Reading & { keepOwners: boolean };

async function* withoutOwners(members: Members): AsyncGenerator<Member> {
  for await (const { entry, body } of members) yield { entry: { ...entry, owner: undefined }, body };
}

/** Hands `write` the source's whole tree, and warns of what that lacks. */
function copyTree(
  job: Job,
  { source, keepOwners }: Copying,
  shareOfProgress: number,
  write: (members: Members) => Promise<void>,
): Promise<void> {
  const reading = { ...job, progress: (fraction: number) => job.progress(shareOfProgress * fraction) };
  return withMembers(reading, source, async (members, tally) => {
    await write(keepOwners ? members : withoutOwners(members));
    if (tally.specials > 0) job.warn("entries_dropped", `Devices and FIFOs were left out: ${tally.specials}.`);
    if (tally.duplicates > 0) {
      job.warn("duplicate_names", `Entries that replace an earlier one of the same name: ${tally.duplicates}.`);
    }
  });
}

async function repack(call: WorkerJob, request: Copying & { target: Target }): Promise<void> {
  const job = await startJob(call, request.setup);
  const { target } = request;
  await copyTree(job, request, readingShare(target), (members) => writeArchive(job, members, target));
}

/** Writes the content as a plain tar for the scanner. That is no result, so `max_output_mb` does not bound it. */
async function unlock(call: WorkerJob, request: Copying): Promise<void> {
  const job = await startJob(call, request.setup);
  await copyTree(job, request, 1, (members) => save(job.output, writeTar(members)));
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

const FUNCTIONS = { pack, readFacts, repack, unlock, unpack };

export type ArchiveFunctions = typeof FUNCTIONS;

export function runWorker(): Promise<void> {
  return serveFunctions(FUNCTIONS);
}
