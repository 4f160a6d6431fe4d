const NAME_BYTES = 100;

/** A name that is safe as one segment of a path or an object key. Its end, with the extension, is what is kept. */
function safeName(filename: string): string {
  const base = filename.split(/[/\\]/).pop() ?? "";
  return (
    base
      .normalize("NFKD")
      .replace(/\p{M}/gu, "")
      .replace(/[^A-Za-z0-9._-]+/g, "_")
      .replace(/\.{2,}/g, ".")
      .slice(-NAME_BYTES) || "file"
  );
}

export function storageKeyFor(accountId: string, fileId: string, filename: string, now: number): string {
  const day = new Date(now).toISOString().slice(0, 10).replaceAll("-", "/");
  return `${accountId}/${day}/${fileId}-${safeName(filename)}`;
}
