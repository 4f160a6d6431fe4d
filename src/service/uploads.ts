import { whyMismatched } from "../catalog/formats/unconvertible";
import { ACTORS } from "../core/audit";
import { deleteObject } from "../core/deletions";
import { ConvertdError, hasCode } from "../core/errors";
import type { Turn } from "../core/fair-queue";
import { newId, parseId } from "../core/ids";
import type { Reservation, StoredFile } from "../core/records";
import { quoted } from "../core/spelling";
import type { ByteSource } from "../core/storage";
import { storageKeyFor } from "../core/storage-key";
import { DAY_MS, HOUR_MS, MB, SECOND_MS } from "../core/units";
import { actingAs, auditEntry } from "./audit";
import type { Caller, Context } from "./context";
import { isLive, storageLimitReached, tooManyUploads } from "./files";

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
export async function reserve(context: Context, caller: Caller, filename: string, size: number): Promise<Reservation> {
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
  context.expectUpload({ name: filename, mime });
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

export function noSuchUpload(): ConvertdError {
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

export function typeMismatch(found: string, name: string, declared: string): ConvertdError {
  const message = `${whyMismatched(found, name, declared)} The upload has been deleted.`;
  return new ConvertdError("mime_mismatch", message, { field: "declared_mime" });
}

export function turnOf({ account, hungUp }: Caller): Turn {
  return { accountId: account.id, leave: hungUp };
}

/** Scans the bytes, and returns the record of the file that they become. Malware is deleted. */
export async function scan(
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
    const entry = auditEntry(actingAs(context, ACTORS.scanner), "file.quarantined", caller.account, {
      file_id: id,
      name,
      threat,
    });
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

export function paced<Result>({ pacer }: Context, { account }: Caller, work: () => Promise<Result>): Promise<Result> {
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
