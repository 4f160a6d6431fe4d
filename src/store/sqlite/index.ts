import { join } from "node:path";
import { ConvertdError, errnoOf, messageOf } from "../../core/errors";
import type { Log } from "../../core/log";
import type { Store } from "../../core/store";
import { pendingMigrations } from "../migrations";
import { memoryRates } from "../rates";
import { sharedStores } from "../shared-stores";
import { type Connection, lockDataDirectory, openConnection, schemaVersionOf } from "./connection";
import { sqliteDatabase } from "./database";
import { openSqliteQueue } from "./queue";
import { copyDatabase } from "./snapshot";

export const DATABASE_FILE = "convertd.db";

export type SqliteSettings = {
  dataDir: string;
  migrations: string;
  /** A server holds the data directory's lock for as long as it runs; an admin command runs beside it. */
  serving: boolean;
  log: Log;
};

function migrate(connection: Connection, { dataDir, migrations, serving }: SqliteSettings): void {
  const found = schemaVersionOf(connection);
  const newest = found + pendingMigrations(migrations, found, connection.name).length;
  if (found === newest) return;
  // An older server that is still running must not have its schema changed under it.
  const lock = serving ? undefined : lockDataDirectory(dataDir);
  try {
    if (found > 0) copyDatabase(connection, `${connection.name}.before-v${newest}`);
    connection.pragma("journal_mode = wal");
    connection
      .transaction(() => {
        // Another process may have migrated before this one got the lock.
        for (const sql of pendingMigrations(migrations, schemaVersionOf(connection), connection.name))
          connection.exec(sql);
        connection.pragma(`user_version = ${newest}`);
      })
      .immediate();
  } finally {
    lock?.release();
  }
}

export function openSqliteStore(settings: SqliteSettings): Store {
  const path = join(settings.dataDir, DATABASE_FILE);
  const lock = settings.serving ? lockDataDirectory(settings.dataDir) : undefined;
  let connection: Connection | undefined;
  try {
    connection = openConnection(path);
    migrate(connection, settings);
    // secure_delete overwrites a wiped password where it stood.
    connection.exec(
      "pragma journal_mode = wal; pragma synchronous = normal; pragma foreign_keys = on; pragma secure_delete = fast",
    );
  } catch (error) {
    connection?.close();
    lock?.release();
    if (!errnoOf(error)?.startsWith("SQLITE_")) throw error;
    throw new ConvertdError("misconfigured", `Cannot open the database ${path}: ${messageOf(error)}.`);
  }

  const database = sqliteDatabase(connection);
  return {
    ...sharedStores(database),
    requestRates: memoryRates(),
    openQueue: () => openSqliteQueue(database, settings.log),
    async close() {
      await database.close();
      lock?.release();
    },
  };
}
