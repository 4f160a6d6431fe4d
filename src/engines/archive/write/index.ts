import { join } from "node:path";
import type { Compressor } from "../../../catalog/formats";
import { counted, drain, fileBytes, save } from "../bytes";
import { type Bytes, compressorOf, type Members, packingFailed } from "../entry";
import { type Job, piped, type Target } from "../job";
import { commandFor } from "../programs";
import { checkResultSize } from "../rules";
import { checkResult } from "./check";
import { hasUnreadableEntries, packWithSevenZip } from "./seven-zip";
import { type Spool, spooledMembers, spoolMembers } from "./spool";
import { writeTar } from "./tar";

function isTar({ format }: Target): boolean {
  return format.startsWith("tar");
}

/** The part of the progress that reading the members takes. A tar is written while they are read. */
export function readingShare(target: Target): number {
  return isTar(target) ? 1 : 0.4;
}

export function saveResult(job: Job, result: Bytes): Promise<void> {
  const withinLimit = counted(result, (bytes) => checkResultSize(job, bytes));
  return save(job.output, withinLimit);
}

/** Each thread of xz takes about 165 MB, so it is told to use fewer than would pass the limit on memory. */
function threadFlags({ threads, limits }: Job, compressor: Compressor): string[] {
  if (compressor === "xz") return [`-T${threads}`, `--memlimit-compress=${Math.ceil(limits.memoryMb / 2)}MiB`];
  return compressor === "zstd" ? [`-T${threads}`] : [];
}

function compressed(job: Job, tar: Bytes, target: Target): Bytes {
  const compressor = compressorOf(target.format);
  if (!compressor) return tar;
  const command = [...commandFor(compressor, job.threads), ...threadFlags(job, compressor), "-c"];
  return piped(job, { command, feed: tar, fault: packingFailed });
}

async function packWithBsdtar(job: Job, spool: Spool, { format, password }: Target): Promise<void> {
  const path = spool.isExact ? spool.path : join(job.folder, "exact.tar");
  if (!spool.isExact) await save(path, writeTar(spooledMembers(spool), { forBsdtar: true }));
  const command = ["bsdtar", "-cf", job.output, "--format", format === "zip" ? "zip" : "7zip"];
  // Standard input carries either the tar, which shows the progress, or the password.
  const launch =
    password === undefined
      ? { command: [...command, "@-"], feed: fileBytes(path, job.progress) }
      : { command: [...command, "--options", "zip:encryption=aes256", `@${path}`], stdin: { text: `${password}\n` } };
  await drain(piped(job, { ...launch, fault: packingFailed }));
}

/** Writes members, whose names must be safe, as the job's output. */
export async function writeArchive(job: Job, members: Members, target: Target): Promise<void> {
  if (isTar(target)) return saveResult(job, compressed(job, writeTar(members), target));

  const spool = await spoolMembers(job, members, target);
  const share = readingShare(target);
  const packing = { ...job, progress: (fraction: number) => job.progress(share + (1 - share) * fraction) };
  // Only 7-Zip encrypts a 7z and compresses it on several cores. Only bsdtar can keep a mode that forbids reading.
  const usesSevenZip = target.format === "7z" && (target.password !== undefined || !hasUnreadableEntries(spool));
  if (usesSevenZip) await packWithSevenZip(packing, spool, target.password);
  else await packWithBsdtar(packing, spool, target);
  await checkResult(job, target, spool.entries.values());
}
