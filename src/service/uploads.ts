import { deleteObject } from "../core/deletions";
import { ConvertdError, hasCode } from "../core/errors";
import { fileSource } from "../core/file-source";
import { newId, parseId } from "../core/ids";
import type { AuditEntry, Reservation, StoredFile } from "../core/records";
import { quoted } from "../core/spelling";
import type { ByteSource } from "../core/storage";
import { storageKeyFor } from "../core/storage-key";
import { DAY_MS, HOUR_MS, MB, SECOND_MS } from "../core/units";
import { auditEntry } from "./accounts";
import type { Caller, Context } from "./context";
import { isLive, storageLimitReached } from "./files";

export const UPLOAD_URL_SECONDS = 900;

/** A large PUT that starts in the URL's last second still has time to finish and be finalized. */
const ABANDONED_AFTER_MS = UPLOAD_URL_SECONDS * SECOND_MS + 3 * HOUR_MS;

export type UploadRequest = { filename: string; size: number; mime: string; baseUrl: string };

export type FinalizeRequest = { id: string; storageKey: string; name: string; declaredMime: string };

export function requireAllowedSize({ policy }: Context, { account }: Caller, size: number, field: string): void {
  const limit = policy.tiers[account.tier].max_file_mb;
  if (size <= limit * MB) return;
  const message = `The ${account.tier} tier takes files of up to ${limit} MB (${limit * MB} bytes), and this one is larger.`;
  throw new ConvertdError("file_too_large", message, { field });
}

/** The record comes first, so that a crash leaves nothing in storage that the sweep does not know of. */
async function reserve(context: Context, caller: Caller, filename: string, size: number): Promise<Reservation> {
  requireAllowedSize(context, caller, size, "size");
  const [id, accountId, now] = [newId(), caller.account.id, Date.now()];
  const key = storageKeyFor(accountId, id, filename, now);
  const { store, policy } = context;
  const reservation = {
    id,
    accountId,
    storageKey: key,
    uploadToken: "",
    sizeBytes: size,
    expiresAt: now + ABANDONED_AFTER_MS,
  };
  const limit = policy.limits.open_uploads;
  const obstacle = await store.uploads.reserve(reservation, {
    openUploads: limit,
    storedBytes: policy.tiers[caller.account.tier].max_stored_mb * MB,
  });
  if (obstacle === "storedBytes") throw storageLimitReached(policy, caller);
  if (obstacle) {
    const message = `This account has ${limit} uploads that are not finalized. Finalize them, or wait for them to expire.`;
    throw new ConvertdError("too_many_uploads", message, { limit, retryAfterSeconds: 60 });
  }
  return reservation;
}

export async function reserveUpload(
  context: Context,
  caller: Caller,
  request: UploadRequest,
): Promise<{ reservation: Reservation; url: string }> {
  const [{ store, storage }, { filename, size, mime, baseUrl }] = [context, request];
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

/** Checks the bytes, and returns the file that they become. What is refused for good is deleted. */
async function inspect(
  context: Context,
  caller: Caller,
  reservation: Reservation,
  source: ByteSource,
  request: Pick<FinalizeRequest, "name" | "declaredMime">,
): Promise<StoredFile> {
  const { store, scanner, detectType, policy } = context;
  const { id, accountId, storageKey, sizeBytes } = reservation;
  async function refuse(error: ConvertdError, entry?: AuditEntry): Promise<never> {
    await deleteObject(context, await store.uploads.reject(id, entry));
    throw error;
  }

  const { mime, matches } = await detectType(source, request.declaredMime, request.name);
  if (!matches) {
    const message = `The content is ${mime}, not ${quoted(request.declaredMime)}. The upload has been deleted.`;
    return refuse(new ConvertdError("mime_mismatch", message, { field: "declared_mime" }));
  }
  const verdict = await scanner.scan(source);
  if (verdict.kind === "infected") {
    const { threat } = verdict;
    const entry = auditEntry("file.quarantined", caller.account, { file_id: id, name: request.name, threat });
    return refuse(
      new ConvertdError("malware_detected", `The scan found ${threat}. The upload has been deleted.`),
      entry,
    );
  }

  const createdAt = Date.now();
  const expiresAt = createdAt + Math.round(policy.tiers[caller.account.tier].retention_hours * HOUR_MS);
  const scannedWith = verdict.kind === "clean" ? verdict.signatures : null;
  return {
    id,
    accountId,
    storageKey,
    name: request.name,
    mime,
    sizeBytes,
    sha256: null,
    scannedWith,
    facts: null,
    createdAt,
    expiresAt,
  };
}

/** Can be repeated, and can run twice at once: the store lets only one of them make the file. */
export async function finalizeUpload(context: Context, caller: Caller, request: FinalizeRequest): Promise<StoredFile> {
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
    const file = await uploads.accept(await inspect(context, caller, reservation, source, request));
    if (!file) throw noSuchUpload();
    return file;
  } catch (error) {
    // Another request has finalized or dropped the upload meanwhile.
    if (hasCode(error, "upload_missing") && !(await uploads.get(id))) return finalizeUpload(context, caller, request);
    // These need the operator, who should not have to act within hours to save the upload.
    if (hasCode(error, "scan_incomplete", "scanner_unavailable", "storage_unavailable")) {
      await uploads.keepUntil(id, Date.now() + DAY_MS);
    }
    throw error;
  }
}

/** For bytes that came with the request: the same limits and checks, and storage only once they have passed. */
export async function takeFile(
  context: Context,
  caller: Caller,
  { path, name, mime, size }: { path: string; name: string; mime: string; size: number },
): Promise<StoredFile> {
  const { uploads } = context.store;
  const reservation = await reserve(context, caller, name, size);
  try {
    const checked = await inspect(context, caller, reservation, fileSource(path, size), { name, declaredMime: mime });
    await context.storage.put(checked.storageKey, path, checked.mime);
    const file = await uploads.accept(checked);
    if (!file) throw noSuchUpload();
    return file;
  } catch (error) {
    await deleteObject(context, await uploads.reject(reservation.id));
    throw error;
  }
}
