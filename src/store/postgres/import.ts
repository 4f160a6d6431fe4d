import type pg from "pg";
import { ConvertdError } from "../../core/errors";
import type { Connection } from "../sqlite/connection";
import type { PostgresStore } from ".";
import type { PostgresTransaction } from "./transaction";

const BATCH_ROWS = 500;

type Row = Record<string, unknown>;

/** A table's digest is the sum of these, so it does not depend on the order of the rows. */
function hashOfRow(row: Row, columns: string[]): bigint {
  // SQLite stores a boolean as 0 or 1.
  const values = columns.map((column) => (typeof row[column] === "boolean" ? Number(row[column]) : row[column]));
  return BigInt(Bun.hash(JSON.stringify(values)));
}

async function digestOfCopy(client: pg.PoolClient, table: string, columns: string[]): Promise<bigint> {
  let digest = 0n;
  await client.query(`declare copied cursor for select * from ${table}`);
  while (true) {
    const { rows } = await client.query<Row>(`fetch ${BATCH_ROWS} from copied`);
    if (rows.length === 0) break;
    for (const row of rows) digest += hashOfRow(row, columns);
  }
  await client.query("close copied");
  return digest;
}

/** Returns the number of rows. */
async function copyTable(client: pg.PoolClient, source: Connection, table: string): Promise<number> {
  const select = source.prepare<[], Row>(`select * from ${table}`);
  const insert = `insert into ${table} select * from json_populate_recordset(null::${table}, $1)`;
  const columns = select.columns().map(({ name }) => name);
  let digest = 0n;
  let count = 0;
  let batch: Row[] = [];
  for (const row of select.iterate()) {
    digest += hashOfRow(row, columns);
    count++;
    batch.push(row);
    if (batch.length === BATCH_ROWS) {
      await client.query(insert, [JSON.stringify(batch)]);
      batch = [];
    }
  }
  await client.query(insert, [JSON.stringify(batch)]);

  if ((await digestOfCopy(client, table, columns)) !== digest) {
    throw new ConvertdError("internal_error", `The copy of ${table} differs from the source, so nothing was moved.`);
  }
  return count;
}

export async function requireEmpty({ client }: PostgresTransaction): Promise<void> {
  if ((await client.query("select 1 from accounts limit 1")).rowCount === 0) return;
  throw new ConvertdError(
    "already_exists",
    "The PostgreSQL database already holds accounts. Migrate into an empty one, before any node has started.",
  );
}

/** Copies every table in one transaction, and reads each back. Returns the rows of each. */
export function importRecords(target: PostgresStore, source: Connection): Promise<Record<string, number>> {
  return target.write(async (tx) => {
    await requireEmpty(tx);
    await tx.client.query("delete from settings");
    // In the order of their creation, a table comes after those that it refers to. The index of names is made anew.
    const tables = source
      .prepare<[], string>(
        "select name from sqlite_schema where type = 'table' and name not like 'sqlite%' and name not like 'search%' order by rowid",
      )
      .pluck()
      .all();
    const counts: Record<string, number> = {};
    for (const table of tables) counts[table] = await copyTable(tx.client, source, table);
    return counts;
  });
}
