import { statSync } from "node:fs";
import { ConvertdError } from "../../../core/errors";
import { counted, drain, fileBytes, readRange } from "../bytes";
import { type Bytes, corrupt } from "../entry";
import { type Job, piped } from "../job";
import { checkSize } from "../rules";
import { splitArchive } from "./split";

// Debian's 7-Zip reads no RAR, so bsdtar rewrites one as a tar.

const END_SEARCH_BYTES = 4096;
const VERSION_OFFSET = 6;
/** These match a file's end in hex: the end block of each version, from its type or size on, and then padding. */
const RAR5_END = /^(?:..)*03050[04]00(?:00)*$/;
const RAR4_END = /^(?:..)*7b..[048c]0(?:07|09|0b|0d|0e|12|14)00(?:..){0,13}(?:00)*$/;
/** The same for RAR 4, if the block does not say that another volume follows. */
const RAR4_LAST_END = /^(?:..)*7b.[02468ace][048c]0(?:07|09|0b|0d|0e|12|14)00(?:..){0,13}(?:00)*$/;
const HEAD_BYTES = 64;
const RAR4_MAIN_FLAGS_OFFSET = 10;
const RAR4_FIRST_VOLUME_FLAG = 0x100;
/** Where the numbers of RAR 5's first header start, after the signature and a checksum. */
const RAR5_NUMBERS_OFFSET = 12;
const RAR5_MAIN_HEADER = 1;
const RAR5_HAS_EXTRA_FLAG = 1;
const RAR5_LATER_VOLUME_FLAG = 2;
const VOLUME_FLAG = 1;

type Ends = { isRar5: boolean; head: Buffer; tailHex: string };

export class LockedRarError extends ConvertdError {}

function explainFailure(stderr: string): ConvertdError {
  const message = (what: string): string =>
    `The archive ${what} in a way that the server cannot read. Repack it as zip or 7z.`;
  if (/encrypt/i.test(stderr)) return new LockedRarError("unsupported_input", message("is locked"), { cause: stderr });
  if (!/support/i.test(stderr)) return corrupt("its data cannot be read", stderr);
  const what = "uses a feature, such as solid RAR 4 compression,";
  return new ConvertdError("unsupported_input", message(what), { cause: stderr });
}

/** Also takes a disc image, and a tar, whose sparse files become ordinary ones. */
export function rewrittenAsTar(job: Job, feed: Bytes): Bytes {
  return piped(job, { command: ["bsdtar", "-cPf", "-", "--format", "gnutar", "@-"], feed, fault: explainFailure });
}

async function readEnds(path: string): Promise<Ends> {
  const { size } = statSync(path);
  const length = Math.min(size, END_SEARCH_BYTES);
  const head = Buffer.concat([await readRange(path, 0, Math.min(size, HEAD_BYTES))], HEAD_BYTES);
  const tail = await readRange(path, size - length, length);
  return { isRar5: head[VERSION_OFFSET] === 1, head, tailHex: tail.toString("hex") };
}

function rar5ArchiveFlags(head: Buffer): number {
  // A number takes seven bits from each byte, the lowest first, and only those lowest bits matter here.
  const numbers = head.toString("latin1", RAR5_NUMBERS_OFFSET).match(/[\x80-\xff]*[^\x80-\xff]/g) ?? [];
  const [, type, headerFlags = 0, ...rest] = numbers.map((number) => number.charCodeAt(0) & 0x7f);
  return type === RAR5_MAIN_HEADER ? (rest[headerFlags & RAR5_HAS_EXTRA_FLAG] ?? 0) : 0;
}

/** A volume that is both the first and the last is a whole archive. */
function isOneOfSeveralVolumes({ isRar5, head, tailHex }: Ends): boolean {
  const flags = isRar5 ? rar5ArchiveFlags(head) : head.readUInt16LE(RAR4_MAIN_FLAGS_OFFSET);
  if (!(flags & VOLUME_FLAG)) return false;
  const isFirst = isRar5 ? !(flags & RAR5_LATER_VOLUME_FLAG) : flags & RAR4_FIRST_VOLUME_FLAG;
  return !isFirst || !(isRar5 ? RAR5_END : RAR4_LAST_END).test(tailHex);
}

/** bsdtar takes a RAR that is cut between two entries for a whole one. */
function checkEndMarker({ warn }: Job, { isRar5, tailHex }: Ends): void {
  if (isRar5 && !RAR5_END.test(tailHex)) throw corrupt("its end marker is missing");
  if (!isRar5 && !RAR4_END.test(tailHex)) {
    warn("end_marker_missing", "The RAR has no end marker. It is either very old or cut off after its last entry.");
  }
}

/** While it rewrites entries, bsdtar passes over some errors that it reports while it extracts them. */
export async function checkWithBsdtar(job: Job): Promise<void> {
  const feed = fileBytes(job.input, () => undefined);
  const content = piped(job, { command: ["bsdtar", "-xOf", "-"], feed, fault: explainFailure });
  await drain(counted(content, (bytes) => checkSize(job.settings, bytes)));
}

export async function checkRar(job: Job): Promise<void> {
  const ends = await readEnds(job.input);
  if (isOneOfSeveralVolumes(ends)) throw splitArchive();
  await checkWithBsdtar(job);
  checkEndMarker(job, ends);
}
