import { getTableColumns, type SQL, sql } from "drizzle-orm";
import type { SQLiteInsertValue, SQLiteTable } from "drizzle-orm/sqlite-core";
import { drizzle, type RemoteCallback, type SqliteRemoteDatabase } from "drizzle-orm/sqlite-proxy";
import type { Family } from "../core/families";

export type Db = SqliteRemoteDatabase;

/** "queued" carries a family, and "ended" a conversion's id. */
export type Topic = "queued" | "ended" | "delivery";

export type Dispatch = { id: string; family: Family; claim: number; priority: number; turn: number; runAt: number };

export type Transaction = {
  db: Db;
  /** Tells the queue of a conversion that this transaction has put in line. */
  dispatch(job: Dispatch): void;
  /** Tells the listeners, once the transaction has committed. */
  notify(topic: Topic, payload: string): void;
};

export type Database = {
  /** Sees only what has been committed. */
  reader: Db;
  /** Resolves once the change would survive a power cut. The work must wait for nothing but its queries. */
  write<Result>(work: (tx: Transaction) => Promise<Result>): Promise<Result>;
  /** For what a power cut may undo without harm. It still survives a crash of the process. */
  writeLightly<Result>(work: (tx: Transaction) => Promise<Result>): Promise<Result>;
  listen(topic: Topic, listener: (payload: string) => void): () => void;
  close(): Promise<void>;
};

export function connect(execute: RemoteCallback): Db {
  // Drizzle reads the casing only from its third argument, after a batch callback that we have no use for.
  return drizzle(execute, undefined, { casing: "snake_case" });
}

/** Builds a query once for each connection. Building it on every call costs more than running it. */
export function prepared<Query>(build: (db: Db) => { prepare(): Query }): (db: Db) => Query {
  const built = new WeakMap<Db, Query>();
  return (db) => {
    const query = built.get(db) ?? build(db).prepare();
    built.set(db, query);
    return query;
  };
}

/** A named value in a prepared query. It reaches the database as it is, so JSON must be a string by then. */
export function slot(name: string): SQL {
  return sql`${sql.placeholder(name)}`;
}

/** Few enough rows that a statement stays far below either database's limit on bound values. */
const BATCH_ROWS = 500;

export function* inBatches<Item>(items: Item[]): Generator<Item[]> {
  for (let start = 0; start < items.length; start += BATCH_ROWS) yield items.slice(start, start + BATCH_ROWS);
}

/** A prepared insert of one whole row. */
export function inserter<Table extends SQLiteTable>(
  table: Table,
): (db: Db, row: Table["$inferSelect"]) => Promise<void> {
  const query = prepared((db) => {
    const values = Object.keys(getTableColumns(table)).map((name) => [name, sql.placeholder(name)]);
    return db.insert(table).values(Object.fromEntries(values) as SQLiteInsertValue<Table>);
  });
  return async (db, row) => {
    await query(db).run(row);
  };
}

export async function insertAll<Table extends SQLiteTable>(
  db: Db,
  table: Table,
  rows: Table["$inferSelect"][],
): Promise<void> {
  for (const batch of inBatches(rows)) await db.insert(table).values(batch as SQLiteInsertValue<Table>[]);
}

/** A limit that is written into the query. SQLite plans a query again on every run if its limit is a bound value. */
export function fixedLimit(rows: number): number {
  return sql.raw(`${rows}`) as unknown as number;
}
