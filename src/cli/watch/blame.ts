import { ConvertdError, ERROR_STATUS, hasCode } from "../../core/errors";

/**
 * Whether this file would fail in the same way however long we waited. Anything else, such as a full disk, a server that
 * is away or a key that it refuses, must not send a good file to failed/.
 */
export function isFaultOfFile(error: unknown): error is ConvertdError {
  if (!(error instanceof ConvertdError)) return false;
  // An answer that is not convertd's, such as a proxy's 502, has this code and names no field.
  if (error.code === "invalid_request") return error.details.field !== undefined;
  // The number of assets is the operator's choice, and the same for every file.
  if (error.code === "too_many_files") return false;
  // So is an OCR language that the server lacks.
  if (error.code === "invalid_value" && error.message.includes("needs the server to install")) return false;
  return [400, 413, 422].includes(ERROR_STATUS[error.code]);
}

/** A job on a server that can never give its results. The file needs a new one. */
export class SpentJob extends Error {}

/** An engine's crash may have had another cause than the file, so it is worth another try. */
export function isCrash(error: unknown): boolean {
  return hasCode(error, "engine_failed");
}
