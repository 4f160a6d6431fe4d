import { deleteObject } from "../core/deletions";
import { ConvertdError } from "../core/errors";
import type { FileFacts } from "../core/facts";
import { parseId } from "../core/ids";
import type { StoredFile } from "../core/records";
import type { Caller, Context, Policy } from "./context";

export const DOWNLOAD_URL_SECONDS = 300;

export function noSuchFile(field?: string): ConvertdError {
  const message = "There is no such file. It may not be finalized yet, or it has been deleted or has expired.";
  return new ConvertdError("not_found", message, { field });
}

export function storageLimitReached({ tiers }: Policy, { account }: Caller): ConvertdError {
  const message = `The ${account.tier} tier stores up to ${tiers[account.tier].max_stored_mb} MB of uploads and results (tiers.${account.tier}.max_stored_mb), counting those that are being sent. Delete files, or wait for them to expire.`;
  return new ConvertdError("storage_limit_reached", message);
}

export function tooManyUploads({ limits }: Policy): ConvertdError {
  const limit = limits.open_uploads;
  const message = `This account has ${limit} uploads that are not finalized. Finalize them, or wait for them to expire. The operator can raise the limit with limits.open_uploads.`;
  return new ConvertdError("too_many_uploads", message, { limit, retryAfterSeconds: 60 });
}

/** A file past its time is gone for its owner, even while a conversion still holds its bytes. */
export function isLive(file: StoredFile): boolean {
  return file.expiresAt > Date.now();
}

export async function ownFile({ store }: Context, caller: Caller, id: string, field?: string): Promise<StoredFile> {
  const parsed = parseId(id);
  const file = parsed && (await store.files.get(parsed));
  if (!file || file.accountId !== caller.account.id || !isLive(file)) throw noSuchFile(field);
  return file;
}

export async function deleteFile(context: Context, caller: Caller, id: string): Promise<void> {
  const file = await ownFile(context, caller, id);
  const discard = await context.store.files.remove(file.id, Date.now());
  if (!discard) throw noSuchFile();
  await deleteObject(context, discard);
}

export function downloadUrl({ storage }: Context, file: StoredFile, baseUrl: string): Promise<string> {
  const { storageKey: key, mime, name: filename } = file;
  return storage.downloadUrl({ key, mime, filename, baseUrl, expiresInSeconds: DOWNLOAD_URL_SECONDS });
}

/** Facts are read when they are first asked for, and then kept with the file. */
export async function factsOf(context: Context, file: StoredFile): Promise<FileFacts> {
  if (file.facts) return file.facts;
  const facts = await context.readFacts(file);
  await context.store.files.setFacts(file.id, facts);
  return facts;
}
