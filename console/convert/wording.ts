import { formatOfMime } from "../../src/catalog/formats";
import type { Conversion } from "./records";

export function formatName(mime: string): string {
  return formatOfMime(mime)?.toUpperCase() ?? mime;
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The API's own messages for these speak of request fields. */
const PLAIN_FAILURES: Record<string, string> = {
  password_required: "This file is locked. It needs its password.",
  wrong_password: "That password does not open this file.",
};

export function needsPassword({ error_code }: Conversion): boolean {
  return error_code === "password_required" || error_code === "wrong_password";
}

export function failureOf({ error_code, error_message }: Conversion): string {
  return PLAIN_FAILURES[error_code ?? ""] ?? error_message ?? "The conversion failed.";
}

export function sizeChange(before: number, after: number): string {
  const ratio = after / before;
  if (ratio >= 2) return `${ratio.toFixed(ratio < 10 ? 1 : 0)} times the size`;
  const percent = Math.min(99, Math.round(Math.abs(1 - ratio) * 100));
  return percent === 0 ? "about the same size" : `${percent}% ${ratio < 1 ? "smaller" : "larger"}`;
}
