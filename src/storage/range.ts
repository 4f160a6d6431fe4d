/** `end` is the first byte that is left out. */
export type ByteRange = { start: number; end: number };

/** Reads a `Range` header. RFC 9110 lets a server ignore one that is malformed or asks for several ranges. */
export function parseRange(header: string | null, size: number): ByteRange | "whole" | "unsatisfiable" {
  const [, first, last] = /^bytes=\s*(\d*)-(\d*)$/i.exec(header ?? "") ?? [];
  if (!first && !last) return "whole";
  if (first && last && Number(last) < Number(first)) return "whole";
  const start = first ? Number(first) : Math.max(0, size - Number(last));
  const end = first && last ? Math.min(size, Number(last) + 1) : size;
  return start < end ? { start, end } : "unsatisfiable";
}
