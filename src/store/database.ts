import type { NodePgDatabase } from "drizzle-orm/node-postgres";
import type * as schema from "./postgres/schema";

export type Tables = typeof schema;

/**
 * A Drizzle connection, with the tables of its own dialect. Each query is written once against this type.
 *
 * Drizzle's two query builders have the same methods but share no type, so PostgreSQL's stands for both. A query
 * that only PostgreSQL understands therefore compiles, and it is the contract suite that fails it on SQLite.
 */
export type Db = Pick<NodePgDatabase, "select" | "selectDistinct" | "insert" | "update" | "delete"> & {
  tables: Tables;
};

export type JobRow = Tables["jobs"]["$inferSelect"];

/** The payload of "queued" is a family, and that of "ended" is a job's id. */
export type Topic = "queued" | "ended" | "delivery";

export type Notice = { topic: Topic; payload: string };

export type Transaction = {
  db: Db;
  /** Tells the listeners, once the transaction has committed. */
  notify(topic: Topic, payload: string): void;
};

/** `read` and both writes throw `storage_unavailable` when the database is down, full or busy. */
export type Database = {
  /** The work sees only what has been committed, and each of its queries may see a later commit. */
  read<Result>(work: (db: Db) => Promise<Result>): Promise<Result>;
  /**
   * Writes run one at a time, so the work may read and then write, and must wait for nothing but its queries.
   * Resolves once the change would survive a power cut.
   */
  write<Result>(work: (tx: Transaction) => Promise<Result>): Promise<Result>;
  /** For a change that a power cut may undo without harm. It still survives a crash of the process. */
  writeWithoutFlush<Result>(work: (tx: Transaction) => Promise<Result>): Promise<Result>;
  /** Returns how to stop listening. */
  listen(topic: Topic, listener: (payload: string) => void): () => void;
  close(): Promise<void>;
};
