import type { Value } from "./objects";

// qpdf's JSON has a string as "u:" and its text, or as "b:" and its bytes. `Objects` holds that JSON as Latin-1.

/** "" for a value that is not a string. */
export function textOf(value: Value | undefined): string {
  if (typeof value !== "string") return "";
  if (value.startsWith("u:")) return Buffer.from(value.slice(2), "latin1").toString();
  if (!value.startsWith("b:")) return "";
  const bytes = Buffer.from(value.slice(2), "hex");
  return value.startsWith("b:feff")
    ? new TextDecoder("utf-16be" as Bun.Encoding).decode(bytes)
    : bytes.toString("latin1");
}

export const asText = (text: string): string => `u:${Buffer.from(text).toString("latin1")}`;

/** As `asText`, but never in PDF's own 8-bit encoding. */
export const asUtf16 = (text: string): string => `b:feff${Buffer.from(text, "utf16le").swap16().toString("hex")}`;
