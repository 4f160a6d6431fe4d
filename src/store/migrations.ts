import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ConvertdError } from "../core/errors";

// Each dialect has a folder of numbered SQL files, and a schema's version is the number of them applied to it.

export function newestSchemaVersion(folder: string): number {
  return readdirSync(folder).length;
}

/** Returns the SQL still to apply, and refuses a schema that is newer than the folder. */
export function pendingMigrations(folder: string, version: number, database: string): string[] {
  const names = readdirSync(folder).sort();
  if (version > names.length) {
    const message = `${database} was written by a newer convertd: its schema is version ${version}, and this one knows ${names.length}. Upgrade convertd, or restore a backup.`;
    throw new ConvertdError("misconfigured", message);
  }
  return names.slice(version).map((name) => readFileSync(join(folder, name), "utf8"));
}
