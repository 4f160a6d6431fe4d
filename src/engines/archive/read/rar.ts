import { statSync } from "node:fs";
import { ConvertdError } from "../../../core/errors";
import { counted, drain, fileBytes, readRange } from "../bytes";
import { type Bytes, corrupt } from "../entry";
import { type Job, piped } from "../job";
import { checkSize } from "../rules";

// Debian's 7-Zip reads no RAR, so bsdtar rewrites one as a tar.

const END_SEARCH_BYTES = 4096;
const VERSION_OFFSET = 6;
/** These match a file's end in hex: the end block of each version, from its type or size on, and then padding. */
const RAR5_END = /^(?:..)*03050[04]00(?:00)*$/;
const RAR4_END = /^(?:..)*7b..[048c]0(?:07|09|0b|0d|0e|12|14)00(?:..){0,13}(?:00)*$/;

export class LockedRarError extends ConvertdError {}

function explainFailure(stderr: string): ConvertdError {
  const message = (what: string): string =>
    `The archive ${what} in a way that the server cannot read. Repack it as zip or 7z.`;
  if (/encrypt/i.test(stderr)) return new LockedRarError("unsupported_input", message("is locked"), { cause: stderr });
  if (!/support/i.test(stderr)) return corrupt("its data cannot be read", stderr);
  const what = "uses a feature, such as solid RAR 4 compression,";
  return new ConvertdError("unsupported_input", message(what), { cause: stderr });
}

/** Also takes a tar, whose sparse files become ordinary ones. */
export function rewrittenAsTar(job: Job, feed: Bytes): Bytes {
  return piped(job, { command: ["bsdtar", "-cPf", "-", "--format", "gnutar", "@-"], feed, fault: explainFailure });
}

/** bsdtar takes a RAR that is cut between two entries for a whole one. */
async function checkEndMarker({ input, warn }: Job): Promise<void> {
  const { size } = statSync(input);
  const length = Math.min(size, END_SEARCH_BYTES);
  const tail = (await readRange(input, size - length, length)).toString("hex");
  const isRar5 = (await readRange(input, VERSION_OFFSET, 1))[0] === 1;
  if (isRar5 && !RAR5_END.test(tail)) throw corrupt("its end marker is missing, or it is one volume of several");
  if (!isRar5 && !RAR4_END.test(tail)) {
    warn("end_marker_missing", "The RAR has no end marker. It is either very old or cut off after its last entry.");
  }
}

/** While it rewrites entries, bsdtar passes over some errors that it reports while it extracts them. */
export async function checkRar(job: Job): Promise<void> {
  const feed = fileBytes(job.input, () => undefined);
  const content = piped(job, { command: ["bsdtar", "-xOf", "-"], feed, fault: explainFailure });
  await drain(counted(content, (bytes) => checkSize(job.settings, bytes)));
  await checkEndMarker(job);
}
