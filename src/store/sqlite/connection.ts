import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { ConvertdError, errnoOf } from "../../core/errors";
import { sqliteAddon } from "./addon";

export type Connection = Sqlite.Database;

export const LOCK_FILE = "server.lock";

export function openConnection(path: string, timeoutMs = 5000): Connection {
  // The published types know only a path here; the library also takes the loaded addon.
  return new Sqlite(path, { timeout: timeoutMs, nativeBinding: sqliteAddon() as unknown as string });
}

export function schemaVersionOf(connection: Connection): number {
  return connection.pragma("user_version", { simple: true }) as number;
}

/** Held by the one server of a data directory. It is a kernel lock, so it ends with the process however that ends. */
export function lockDataDirectory(dataDir: string): { release(): void } {
  const connection = openConnection(join(dataDir, LOCK_FILE), 1000);
  try {
    connection.exec("pragma journal_mode = memory; begin exclusive");
  } catch (error) {
    connection.close();
    if (errnoOf(error) !== "SQLITE_BUSY") throw error;
    const message = `Another convertd is serving ${dataDir}. Stop it first, or give this one its own data_dir.`;
    throw new ConvertdError("misconfigured", message);
  }
  return { release: () => void connection.close() };
}
