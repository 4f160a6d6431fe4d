import PQueue from "p-queue";
import { whyMismatched } from "../catalog/formats/unconvertible";
import { deleteObject } from "../core/deletions";
import { ConvertdError, hasCode } from "../core/errors";
import type { Turn } from "../core/fair-queue";
import { fileSource } from "../core/file-source";
import { newId, parseId } from "../core/ids";
import type { Reservation, StoredFile } from "../core/records";
import { quoted } from "../core/spelling";
import type { ByteSource } from "../core/storage";
import { storageKeyFor } from "../core/storage-key";
import { DAY_MS, HOUR_MS, MB, SECOND_MS } from "../core/units";
import { auditEntry, originOf } from "./accounts";
import type { Caller, Context } from "./context";
import { deleteFile, isLive, storageLimitReached, tooManyUploads } from "./files";

export const UPLOAD_URL_SECONDS = 900;

/** A large PUT that starts in the URL's last second still has time to finish and be finalized. */
const ABANDONED_AFTER_MS = UPLOAD_URL_SECONDS * SECOND_MS + 3 * HOUR_MS;

export type UploadRequest = { filename: string; size: number; mime: string; baseUrl: string };

export type FinalizeRequest = { id: string; storageKey: string; name: string; declaredMime: string };

/** `name` tells which file is meant, where a request has several. */
export function requireAllowedSize(
  { policy }: Context,
  { account }: Caller,
  size: number,
  field: string,
  name = "",
): void {
  const limit = policy.tiers[account.tier].max_file_mb;
  if (size <= limit * MB) return;
  const message = `The ${account.tier} tier takes files of up to ${limit} MB (${limit * MB} bytes), and ${name ? quoted(name) : "this one"} is larger.`;
  throw new ConvertdError("file_too_large", message, { field });
}

/** The record comes first, so that a crash leaves nothing in storage that the sweep does not know of. */
async function reserve(context: Context, caller: Caller, filename: string, size: number): Promise<Reservation> {
  requireAllowedSize(context, caller, size, "size");
  const id = newId();
  const accountId = caller.account.id;
  const now = Date.now();
  const key = storageKeyFor(accountId, id, filename, now);
  const { store, policy } = context;
  const reservation = {
    id,
    accountId,
    storageKey: key,
    uploadToken: "",
    sizeBytes: size,
    expiresAt: caller.leaseFile?.(id) ?? now + ABANDONED_AFTER_MS,
  };
  const obstacle = await store.uploads.reserve(reservation, {
    openUploads: policy.limits.open_uploads,
    storedBytes: policy.tiers[caller.account.tier].max_stored_mb * MB,
  });
  if (obstacle === "storedBytes") throw storageLimitReached(policy, caller);
  if (obstacle) throw tooManyUploads(policy);
  caller.intake?.handOver(size);
  return reservation;
}

export async function reserveUpload(
  context: Context,
  caller: Caller,
  request: UploadRequest,
): Promise<{ reservation: Reservation; url: string }> {
  const { store, storage } = context;
  const { filename, size, mime, baseUrl } = request;
  const reservation = await reserve(context, caller, filename, size);
  const { id, storageKey: key } = reservation;
  try {
    const { url, token } = await storage.beginUpload({
      key,
      size,
      mime,
      baseUrl,
      expiresInSeconds: UPLOAD_URL_SECONDS,
    });
    await store.uploads.setToken(id, token);
    return { reservation, url };
  } catch (error) {
    await store.uploads.reject(id);
    throw error;
  }
}

function noSuchUpload(): ConvertdError {
  const message = "There is no upload with this id and storage_key. It may have been refused, or have expired.";
  return new ConvertdError("not_found", message);
}

async function frozenBytes(
  context: Context,
  { id, storageKey, uploadToken, sizeBytes }: Reservation,
): Promise<ByteSource> {
  const size = await context.storage.freeze(storageKey, uploadToken);
  if (size === sizeBytes) return context.storage.open(storageKey, size);
  if (size === null)
    throw new ConvertdError(
      "upload_missing",
      "Nothing has been uploaded yet. PUT the bytes to upload_url, then finalize.",
    );
  await deleteObject(context, await context.store.uploads.reject(id));
  throw new ConvertdError(
    "invalid_request",
    `The upload holds ${size} bytes, not the ${sizeBytes} declared, and has been deleted.`,
  );
}

function typeMismatch(found: string, name: string, declared: string): ConvertdError {
  const message = `${whyMismatched(found, name, declared)} The upload has been deleted.`;
  return new ConvertdError("mime_mismatch", message, { field: "declared_mime" });
}

function turnOf({ account, hungUp }: Caller): Turn {
  return { accountId: account.id, leave: hungUp };
}

/** Scans the bytes, and returns the record of the file that they become. Malware is deleted. */
async function scan(
  context: Context,
  caller: Caller,
  reservation: Reservation,
  source: ByteSource,
  { name, mime }: { name: string; mime: string },
): Promise<StoredFile> {
  const { store, scanner, policy } = context;
  const { id, accountId, storageKey, sizeBytes } = reservation;
  const verdict = await scanner.scan(source, undefined, turnOf(caller));
  if (verdict.kind === "infected") {
    const { threat } = verdict;
    const entry = auditEntry("file.quarantined", caller.account, { file_id: id, name, threat, ...originOf(context) });
    await deleteObject(context, await store.uploads.reject(id, entry));
    throw new ConvertdError("malware_detected", `The scan found ${threat}. The upload has been deleted.`);
  }

  const createdAt = Date.now();
  const retentionMs = Math.round(policy.tiers[caller.account.tier].retention_hours * HOUR_MS);
  const expiresAt = caller.leaseFile?.(id) ?? createdAt + retentionMs;
  const scannedWith = verdict.kind === "clean" ? verdict.signatures : null;
  return {
    id,
    accountId,
    storageKey,
    name,
    mime,
    sizeBytes,
    sha256: null,
    scannedWith,
    facts: null,
    createdAt,
    expiresAt,
  };
}

function paced<Result>({ pacer }: Context, { account }: Caller, work: () => Promise<Result>): Promise<Result> {
  return pacer.run(account.id, "upload", work);
}

/** Can be repeated, and can run twice at once: the store lets only one of them make the file. */
export function finalizeUpload(context: Context, caller: Caller, request: FinalizeRequest): Promise<StoredFile> {
  return paced(context, caller, () => finalize(context, caller, request));
}

async function finalize(context: Context, caller: Caller, request: FinalizeRequest): Promise<StoredFile> {
  const { uploads, files } = context.store;
  const id = parseId(request.id);
  if (!id) throw noSuchUpload();
  const isTheirs = (record: Reservation | StoredFile): boolean =>
    record.accountId === caller.account.id && record.storageKey === request.storageKey;

  const reservation = await uploads.get(id);
  if (!reservation) {
    const file = await files.get(id);
    if (file && isTheirs(file) && isLive(file)) return file;
  }
  if (!reservation || !isTheirs(reservation)) throw noSuchUpload();

  try {
    const source = await frozenBytes(context, reservation);
    const { name, declaredMime } = request;
    const { mime, matches } = await context.detectType(source, declaredMime, name, turnOf(caller));
    if (!matches) {
      await deleteObject(context, await uploads.reject(id));
      throw typeMismatch(mime, name, declaredMime);
    }
    const file = await uploads.accept(await scan(context, caller, reservation, source, { name, mime }));
    if (!file) throw noSuchUpload();
    return file;
  } catch (error) {
    // Another request has finalized or dropped the upload meanwhile.
    if (hasCode(error, "upload_missing") && !(await uploads.get(id))) return finalize(context, caller, request);
    // These need the operator, who should not have to act within hours to save the upload.
    if (hasCode(error, "scan_incomplete", "scanner_unavailable", "storage_unavailable")) {
      await uploads.keepUntil(id, Date.now() + DAY_MS);
    }
    throw error;
  }
}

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
