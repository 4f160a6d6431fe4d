import { statSync } from "node:fs";
import { ConvertdError } from "../../../core/errors";
import { fileSource } from "../../../core/file-source";
import { isPartOfSplitZip } from "../../../readers/zip";
import type { Job, Source } from "../job";

/** How 7-Zip and file splitters number their parts, as in photos.7z.001. */
const NUMBERED_PART = /\.(?:zip|7z|rar|tar|t?gz|bz2|xz|zst)\.\d{3}$|\.z\d\d$/i;

export function splitArchive(): ConvertdError {
  const advice = "Unpack all the parts together, and pack the files as one archive.";
  return new ConvertdError("unsupported_input", `The file is one part of a split archive. ${advice}`);
}

/**
 * One part of a split archive reads as a damaged one, so this looks for that cause once reading has failed.
 * Only its name tells the first part of a 7z from a 7z that was cut off.
 */
export async function explainedIfSplit(job: Job, source: Source, error: unknown): Promise<unknown> {
  if (!(error instanceof ConvertdError) || error.code !== "corrupt_input") return error;
  if (NUMBERED_PART.test(source.name)) return splitArchive();
  const file = fileSource(job.input, statSync(job.input).size);
  if (source.format === "zip" && (await isPartOfSplitZip(file))) return splitArchive();
  return error;
}
