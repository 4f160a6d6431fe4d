import { formatOfMime } from "../../src/catalog/formats";

export function formatName(mime: string): string {
  return formatOfMime(mime)?.toUpperCase() ?? mime;
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function namesOf(first: string, count: number): string {
  return count > 1 ? `${first} and ${count - 1} more` : first;
}

type Failed = { error_code?: string | null; error_message?: string | null };

export function isLockedOut({ error_code }: Failed): boolean {
  return error_code === "password_required" || error_code === "wrong_password";
}

/** The API's own messages for a locked file speak of request fields. `file` is what to call the one that is meant. */
export function failureOf({ error_code, error_message }: Failed, file = "this file"): string {
  if (error_code === "wrong_password") return `That password does not open ${file}.`;
  if (error_code !== "password_required") return error_message ?? "The conversion failed.";
  return `${file.charAt(0).toUpperCase()}${file.slice(1)} is locked. It needs its password.`;
}

export function sizeChange(before: number, after: number): string {
  const ratio = after / before;
  if (ratio >= 2) return `${ratio.toFixed(ratio < 10 ? 1 : 0)} times the size`;
  const percent = Math.min(99, Math.round(Math.abs(1 - ratio) * 100));
  return percent === 0 ? "about the same size" : `${percent}% ${ratio < 1 ? "smaller" : "larger"}`;
}
