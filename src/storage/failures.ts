import { ConvertdError, errnoOf } from "../core/errors";

const RETRY_AFTER_SECONDS = 5;

export function unavailable(message: string, cause?: unknown): ConvertdError {
  return new ConvertdError("storage_unavailable", message, { retryAfterSeconds: RETRY_AFTER_SECONDS, cause });
}

export function missingObject(): ConvertdError {
  return new ConvertdError("not_found", "The file is not in storage. It may have been deleted or have expired.");
}

export function isDiskFull(error: unknown): boolean {
  return errnoOf(error) === "ENOSPC" || errnoOf(error) === "EDQUOT";
}

/** A system call's own message holds a server path, so only its code is shown. */
export function diskFailure(error: unknown): ConvertdError {
  if (error instanceof ConvertdError) return error;
  if (isDiskFull(error)) return unavailable("The server's disk is full.", error);
  return unavailable(`The server's disk cannot be used (${errnoOf(error) ?? "unknown fault"}).`, error);
}
