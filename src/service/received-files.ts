import PQueue from "p-queue";
import { deleteObject } from "../core/deletions";
import { ConvertdError, hasCode } from "../core/errors";
import { fileSource } from "../core/file-source";
import type { StoredFile } from "../core/records";
import { quoted } from "../core/spelling";
import { MB } from "../core/units";
import type { Caller, Context } from "./context";
import { deleteFile } from "./files";
import { noSuchUpload, paced, reserve, scan, turnOf, typeMismatch } from "./uploads";

/** A file that came with the request, and lies at `path`. Its `mime` is the declared type until it is identified. */
export type ReceivedFile = { path: string; name: string; mime: string; size: number };

/** Returns the file with the type that its bytes show. Unless `anyType` is set, that must fit the declared type. */
async function identify(
  { detectType }: Context,
  caller: Caller,
  file: ReceivedFile,
  anyType = false,
): Promise<ReceivedFile> {
  const { mime, matches } = await detectType(fileSource(file.path, file.size), file.mime, file.name, turnOf(caller));
  if (!matches && !anyType) throw typeMismatch(mime, file.name, file.mime);
  return { ...file, mime };
}

/** Storage gets the bytes only once they have passed the same limits and scan as a finalized upload. */
async function scanAndStore(context: Context, caller: Caller, received: ReceivedFile): Promise<StoredFile> {
  const { uploads } = context.store;
  const { path, name, size } = received;
  const reservation = await reserve(context, caller, name, size);
  try {
    const scanned = await scan(context, caller, reservation, fileSource(path, size), received);
    await context.storage.put(scanned.storageKey, path, scanned.mime);
    const file = await uploads.accept(scanned);
    if (!file) throw noSuchUpload();
    return file;
  } catch (error) {
    await deleteObject(context, await uploads.reject(reservation.id));
    throw error;
  }
}

export function takeFile(context: Context, caller: Caller, file: ReceivedFile): Promise<StoredFile> {
  return paced(context, caller, async () => scanAndStore(context, caller, await identify(context, caller, file)));
}

/** One of a job's files. `field` is its place in the job, such as `inputs[2]`. */
export type ReceivedJobFile = ReceivedFile & { field: string; isAsset: boolean };

/** Files that are stored at the same time share the flushes of the folder and of the database. */
const SMALL_FILES_AT_ONCE = 16;
const LARGE_FILES_AT_ONCE = 2;
const LARGE_FILE_BYTES = 8 * MB;

function namingFile(error: unknown, { name, field }: ReceivedJobFile): unknown {
  if (!hasCode(error, "mime_mismatch", "malware_detected", "scan_incomplete")) return error;
  return new ConvertdError(error.code, `${quoted(name)}: ${error.message}`, { ...error.details, field });
}

/** After a failure it starts no more work, and throws once the work that is under way has ended. */
async function forEachFile(
  { policy }: Context,
  files: ReceivedJobFile[],
  work: (file: ReceivedJobFile, index: number) => Promise<void>,
): Promise<void> {
  const atOnce = files.some(({ size }) => size > LARGE_FILE_BYTES) ? LARGE_FILES_AT_ONCE : SMALL_FILES_AT_ONCE;
  const queue = new PQueue({ concurrency: Math.min(atOnce, policy.limits.open_uploads) });
  const errors: unknown[] = [];
  for (const [index, file] of files.entries()) {
    void queue.add(() =>
      work(file, index).catch((error) => {
        errors.push(namingFile(error, file));
        queue.clear();
      }),
    );
  }
  await queue.onIdle();
  if (errors.length > 0) throw errors[0];
}

/** Finds the type of each file and stores nothing, so that a job's steps can be checked first. */
export async function identifyFiles(
  context: Context,
  caller: Caller,
  files: ReceivedJobFile[],
): Promise<ReceivedJobFile[]> {
  const identified: ReceivedJobFile[] = [];
  await forEachFile(context, files, async (file, index) => {
    identified[index] = { ...file, ...(await identify(context, caller, file, file.isAsset)) };
  });
  return identified;
}

/**
 * Scans and stores identified files, and hands them to `use` in the same order. If one is refused or `use` throws,
 * all are deleted, because the client never learns their ids.
 */
export async function withStoredFiles<Result>(
  context: Context,
  caller: Caller,
  files: ReceivedJobFile[],
  use: (stored: StoredFile[]) => Promise<Result>,
): Promise<Result> {
  const stored: StoredFile[] = [];
  try {
    await forEachFile(context, files, async (file, index) => {
      stored[index] = await paced(context, caller, () => scanAndStore(context, caller, file));
    });
    return await use(stored);
  } catch (error) {
    await forEachFile(context, files, async (_, index) => {
      const file = stored[index];
      // A file that cannot be deleted now expires like any other.
      if (file) await deleteFile(context, caller, file.id).catch(() => undefined);
    });
    throw error;
  }
}
