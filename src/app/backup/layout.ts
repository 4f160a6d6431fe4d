import { ConvertdError } from "../../core/errors";
import { DATABASE_FILE } from "../../store/sqlite";

// A backup holds the manifest first, then files named as in the data directory, and their checksums last.

export const FORMAT = 1;
export const MANIFEST = "manifest.json";
export const CHECKSUMS = "SHA256SUMS";
export const SECRET = "secret";
export const OBJECTS = "storage/objects";

export type Manifest = { format: number; convertd: string; schema: number; created_at: string; driver: string };

export type Outcome = { manifest: Manifest; objects: number; warnings: string[] };

const OBJECT = /^storage\/objects\/[0-9a-f]{64}(\.reserved)?$/;

export function isEntryName(name: string): boolean {
  return [MANIFEST, CHECKSUMS, DATABASE_FILE, SECRET].includes(name) || OBJECT.test(name);
}

/** As `sha256sum` writes it. */
export function checksumLine(name: string, hash: Bun.SHA256): string {
  return `${hash.digest("hex")}  ${name}\n`;
}

export function unusable(why: string): ConvertdError {
  return new ConvertdError("corrupt_input", `The backup cannot be used: ${why}. Nothing was changed.`);
}

export function parseManifest(text: string): Manifest {
  let found: Partial<Manifest> | null;
  try {
    found = JSON.parse(text);
  } catch {
    throw unusable("its manifest is not JSON");
  }
  const { format, convertd, schema, created_at, driver } = found ?? {};
  if (typeof format === "number" && format > FORMAT) throw unusable("a newer convertd wrote it, so upgrade first");
  const hasTexts = typeof convertd === "string" && typeof created_at === "string" && typeof driver === "string";
  if (format !== FORMAT || typeof schema !== "number" || !hasTexts) throw unusable("its manifest is not convertd's");
  return { format, convertd, schema, created_at, driver };
}

export function bucketWarnings({ driver }: Manifest): string[] {
  if (driver === "disk") return [];
  return [
    `Uploads and results are NOT in this backup, because storage.driver is "${driver}". It holds accounts, keys, records and the secret. Copy the bucket with its own tools.`,
  ];
}
