import { DrizzleQueryError } from "drizzle-orm";
import { drizzle } from "drizzle-orm/node-postgres";
import pg from "pg";
import { ConvertdError } from "../../core/errors";
import type { Db } from "../database";
import type { Connector } from "./connector";
import * as tables from "./schema";

/** Connection, resource and shutdown errors, a read-only standby, and a transaction ended for being idle. */
const OUTAGE_STATES = /^(08|53|57|58|25006|25P03)/;

/** Whatever goes wrong with a query, other than PostgreSQL refusing it, is an outage that the caller can retry. */
function asOutage(cause: unknown): unknown {
  if (cause instanceof pg.DatabaseError && !OUTAGE_STATES.test(cause.code ?? "")) return cause;
  return new ConvertdError("storage_unavailable", "The database does not answer.", { retryAfterSeconds: 5, cause });
}

/** For a call of the driver itself. */
export async function orOutage<Result>(query: Promise<Result>): Promise<Result> {
  try {
    return await query;
  } catch (error) {
    throw asOutage(error);
  }
}

/** For work that uses Drizzle, whose errors quote the query's values. Those must not reach the log. */
export async function unwrapQueryErrors<Result>(work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    throw error instanceof DrizzleQueryError ? asOutage(error.cause) : error;
  }
}

/** PostgreSQL refuses text with a NUL, which a search or an engine's message may hold. */
class NulReplacingClient extends pg.Client {
  // biome-ignore lint/suspicious/noExplicitAny: One signature has to stand for all of the driver's overloads.
  override query(query: any, values?: any, callback?: any): any {
    const replaceNul = (value: unknown): unknown =>
      typeof value === "string" ? value.replaceAll("\0", "\uFFFD") : value;
    return super.query(query, Array.isArray(values) ? values.map(replaceNul) : values, callback);
  }
}

/** `overrides` replace the connector's settings. */
export function createPool(connector: Connector, size: number, overrides: pg.ClientConfig = {}): pg.Pool {
  const types = new pg.TypeOverrides();
  types.setTypeParser(pg.types.builtins.INT8, Number);

  class PooledClient extends NulReplacingClient {
    constructor() {
      super({ ...connector.settings(), ...overrides, types });
      const reconsider = (): void => connector.reconsider();
      // A client that ends before it has connected was refused.
      this.once("end", reconsider).once("connect", () => this.off("end", reconsider));
    }
  }

  const { connectionTimeoutMillis } = connector.settings();
  const pool = new pg.Pool({ Client: PooledClient, max: size, connectionTimeoutMillis });
  // A lost connection also fails its query, which is where it is handled.
  return pool.on("error", () => undefined).on("connect", (client) => client.on("error", () => undefined));
}

const drizzleOfClient = new WeakMap<object, Db>();

/** The same client always gives the same Db, so that its prepared queries are built only once. */
export function drizzleOn(client: pg.Pool | pg.PoolClient): Db {
  let db = drizzleOfClient.get(client);
  if (!db) {
    db = Object.assign(drizzle({ client, casing: "snake_case" }), { tables });
    drizzleOfClient.set(client, db);
  }
  return db;
}

/** Nodes of different versions must agree on these numbers. */
function lockNumber(lock: string): bigint {
  return BigInt.asIntN(63, BigInt(Bun.hash(`convertd ${lock}`)));
}

/** The lock that every write of a record takes. */
export const WRITE_LOCK = "write";

const LOCK_RETRY_MS = 100;

/**
 * One node at a time, for work that runs transactions of its own. The lock belongs to a transaction, because a pooler
 * may hand a session to another client. Those who wait hold no connection, which the work may need.
 */
export async function exclusively<Result>(pool: pg.Pool, lock: string, work: () => Promise<Result>): Promise<Result> {
  for (;;) {
    const client = await orOutage(pool.connect());
    try {
      await orOutage(client.query("begin; set local idle_in_transaction_session_timeout = '60s'"));
      const { rows } = await orOutage(client.query(`select pg_try_advisory_xact_lock(${lockNumber(lock)}) as taken`));
      if (rows[0].taken) return await work();
    } finally {
      await client.query("rollback").then(
        () => client.release(),
        () => client.release(true),
      );
    }
    await Bun.sleep(LOCK_RETRY_MS);
  }
}

/** A node that freezes inside a transaction must not keep the others waiting for its lock. */
const BEGIN = "begin isolation level read committed; set local idle_in_transaction_session_timeout = '5s';";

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
    await orOutage(client.query(`${BEGIN} ${relaxed} select pg_advisory_xact_lock(${lockNumber(lock)})`));
    const result = await unwrapQueryErrors(() => work(client));
    await orOutage(client.query("commit"));
    client.release();
    return result;
  } catch (error) {
    // Closing the connection rolls back, whatever state it is in.
    client.release(true);
    throw error;
  }
}
