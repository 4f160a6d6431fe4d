import Sqlite from "better-sqlite3";
import { DrizzleQueryError } from "drizzle-orm";
import { ConvertdError, errnoOf } from "../../core/errors";
import { connect, type Db } from "../database";
import { sqliteAddon } from "./addon";

export type Connection = Sqlite.Database;

const STATEMENTS_KEPT = 500;

export function openConnection(path: string, timeoutMs = 5000): Connection {
  // The published types know only a path here; the library also takes the loaded addon.
  return new Sqlite(path, { timeout: timeoutMs, nativeBinding: sqliteAddon() as unknown as string });
}

/** A full or failing disk, or a lock held too long, is an outage that the client can retry. */
export function asOutage(error: unknown): unknown {
  // Drizzle's wrapper quotes the query's values, which must not reach the log.
  if (error instanceof DrizzleQueryError) return asOutage(error.cause);
  const code = errnoOf(error) ?? "";
  if (!/^(SQLITE_(FULL|IOERR|BUSY|CANTOPEN)|ENOSPC|EIO)/.test(code)) return error;
  const why = code === "SQLITE_FULL" || code === "ENOSPC" ? "the server's disk is full" : code;
  const details = { retryAfterSeconds: 5, cause: error };
  return new ConvertdError("storage_unavailable", `The database cannot be used now: ${why}.`, details);
}

export function queriesOn(connection: Connection): Db {
  const statements = new Map<string, Sqlite.Statement>();
  function statementFor(sql: string): Sqlite.Statement {
    const known = statements.get(sql);
    if (known) return known;
    const statement = connection.prepare(sql);
    if (statement.reader) statement.raw();
    if (statements.size >= STATEMENTS_KEPT) statements.clear();
    statements.set(sql, statement);
    return statement;
  }

  return connect(async (sql, params, method) => {
    try {
      const statement = statementFor(sql);
      if (!statement.reader) {
        statement.run(params);
        return { rows: [] };
      }
      return { rows: (method === "get" ? statement.get(params) : statement.all(params)) as unknown[] };
    } catch (error) {
      throw asOutage(error);
    }
  });
}
