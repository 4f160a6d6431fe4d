import type pg from "pg";
import type { Transaction } from "../database";

export type PostgresTransaction = Transaction & { client: pg.PoolClient };

/** Like `Database.write`, for work that also needs the connection itself. */
export type PostgresWrite = <Result>(work: (tx: PostgresTransaction) => Promise<Result>) => Promise<Result>;
