import { DrizzleQueryError } from "drizzle-orm";
import pg from "pg";
import { ConvertdError } from "../../core/errors";
import { SECOND_MS } from "../../core/units";
import { connect, type Db } from "../database";
import { queryForPostgres } from "./dialect";

/** Connection, resource and shutdown errors, a read-only standby, and a transaction ended for being idle. */
const OUTAGE_STATES = /^(08|53|57|58|25006|25P03)/;

function outage(cause: unknown): ConvertdError {
  return new ConvertdError("storage_unavailable", "The database does not answer.", { retryAfterSeconds: 5, cause });
}

/** Whatever goes wrong with a query, other than PostgreSQL refusing it, is an outage that the caller can retry. */
export async function orOutage<Result>(query: Promise<Result>): Promise<Result> {
  try {
    return await query;
  } catch (error) {
    throw error instanceof pg.DatabaseError && !OUTAGE_STATES.test(error.code ?? "") ? error : outage(error);
  }
}

export function clientSettings(url: string): pg.ClientConfig {
  return {
    connectionString: url,
    application_name: "convertd",
    connectionTimeoutMillis: 5 * SECOND_MS,
    keepAlive: true,
  };
}

export function createPool(url: string): pg.Pool {
  const types = new pg.TypeOverrides();
  types.setTypeParser(pg.types.builtins.INT8, Number);
  const pool = new pg.Pool({
    ...clientSettings(url),
    types,
    max: 10,
    query_timeout: 60 * SECOND_MS,
    // A node that freezes inside a transaction must not keep the others waiting for its lock.
    idle_in_transaction_session_timeout: 5 * SECOND_MS,
  });
  // A lost connection also fails its query, which is where it is handled.
  return pool.on("error", () => undefined).on("connect", (client) => client.on("error", () => undefined));
}

const connected = new WeakMap<object, Db>();

export function queriesOn(client: pg.Pool | pg.PoolClient): Db {
  const db =
    connected.get(client) ??
    connect(async (sql, given, method) => {
      // PostgreSQL refuses text with a NUL, which a search or an engine's message may hold.
      const values = given.map((value) => (typeof value === "string" ? value.replaceAll("\0", "\uFFFD") : value));
      const { rows } = await orOutage(client.query({ text: queryForPostgres(sql), values, rowMode: "array" }));
      return { rows: (method === "get" ? rows[0] : rows) as unknown[] };
    });
  connected.set(client, db);
  return db;
}

const keyOf = (lock: string): bigint => BigInt.asIntN(63, BigInt(Bun.hash(`convertd ${lock}`)));

/** One node at a time, for work that runs transactions of its own. */
export async function exclusively<Result>(pool: pg.Pool, lock: string, work: () => Promise<Result>): Promise<Result> {
  const client = await orOutage(pool.connect());
  try {
    await orOutage(client.query(`select pg_advisory_lock(${keyOf(lock)})`));
    return await work();
  } finally {
    // Closing the connection frees the lock.
    client.release(true);
  }
}

export type Locking = { lock: string; durable: boolean };

/** Transactions that name the same lock run one at a time across the cluster, so each may read and then write. */
export async function transaction<Result>(
  pool: pg.Pool,
  { lock, durable }: Locking,
  work: (client: pg.PoolClient) => Promise<Result>,
): Promise<Result> {
  const client = await orOutage(pool.connect());
  try {
    const relaxed = durable ? "" : "set local synchronous_commit = off;";
    await orOutage(
      client.query(`begin isolation level read committed; ${relaxed} select pg_advisory_xact_lock(${keyOf(lock)})`),
    );
    const result = await work(client);
    await orOutage(client.query("commit"));
    client.release();
    return result;
  } catch (error) {
    // Closing the connection rolls back, whatever state it is in.
    client.release(true);
    throw error instanceof DrizzleQueryError ? error.cause : error;
  }
}
