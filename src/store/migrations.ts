import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ConvertdError } from "../core/errors";

/** A schema's version is the number of migrations applied to it. Returns the SQL of those still to apply. */
export function pendingMigrations(folder: string, version: number, database: string): string[] {
  const names = readdirSync(folder).sort();
  if (version > names.length) {
    const message = `${database} was written by a newer convertd: its schema is version ${version}, and this one knows ${names.length}. Upgrade convertd, or restore a backup.`;
    throw new ConvertdError("misconfigured", message);
  }
  return names.slice(version).map((name) => readFileSync(join(folder, name), "utf8"));
}
