import { ConvertdError } from "../../core/errors";
import type { Facts } from "../../core/facts";
import { drain } from "./bytes";
import { isSingleFile, type ListedEntry } from "./entry";
import type { Job, Source } from "./job";
import { readMembers } from "./read";
import { containerOf, listContainer } from "./read/containers";
import { nameReaderFor } from "./read/name-encoding";
import { LockedRarError } from "./read/rar";
import { list7z, listZip } from "./read/seven-zip";
import { explainedIfSplit } from "./read/split";
import { checkCount, checkSize } from "./rules";

/** The entry for the archive's own top folder, such as "./". */
const ROOT_NAME = /^\.?\/?$/;

/** A tar has no directory, so it is read to its end, within the same limits as for a conversion. */
async function* listByReading(job: Job, source: Source): AsyncGenerator<ListedEntry> {
  let count = 0;
  let bytes = 0;
  for await (const { entry, body } of readMembers(job, source, {
    fillHoles: false,
    onSparse: () => undefined,
    readName: nameReaderFor(job, source),
  })) {
    bytes += entry.size;
    checkSize(job.settings, bytes);
    checkCount(job.settings, count++);
    if (body) await drain(body);
    yield { ...entry, locked: false };
  }
}

async function* listEntries(job: Job, source: Source): AsyncGenerator<ListedEntry> {
  const container = await containerOf(job, source);
  if (container) yield* (await listContainer(job, source, container)).entries;
  else if (source.format === "zip") yield* (await listZip(job, source)).entries;
  else yield* source.format === "7z" ? list7z(job, source) : listByReading(job, source);
}

export async function archiveFacts(job: Job, source: Source): Promise<Facts> {
  if (isSingleFile(source.format)) return { entries: 1, encrypted: false };
  let entries = 0;
  let encrypted = false;
  try {
    for await (const { name, locked } of listEntries(job, source)) {
      if (!ROOT_NAME.test(name)) entries++;
      encrypted ||= locked;
    }
  } catch (error) {
    const hidesNames = error instanceof ConvertdError && error.code === "password_required";
    if (hidesNames || error instanceof LockedRarError) return { encrypted: true };
    throw await explainedIfSplit(job, source, error);
  }
  return { entries, encrypted };
}
