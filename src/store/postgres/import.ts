import { ConvertdError } from "../../core/errors";
import type { Dispatch } from "../database";
import type { Connection } from "../sqlite/connection";
import type { PostgresStore, PostgresTransaction } from "./index";

const BATCH = 500;

type Row = Record<string, unknown>;

/** The same for the same rows in any order. */
function digest(sum: bigint, row: Row): bigint {
  return sum + BigInt(Bun.hash(JSON.stringify(row)));
}

async function copyTable({ client }: PostgresTransaction, source: Connection, table: string): Promise<number> {
  let [written, read, count] = [0n, 0n, 0];
  let batch: Row[] = [];
  async function flush(): Promise<void> {
    await client.query(`insert into ${table} select * from json_populate_recordset(null::${table}, $1)`, [
      JSON.stringify(batch),
    ]);
    batch = [];
  }
  for (const row of source.prepare<[], Row>(`select * from ${table}`).iterate()) {
    [written, count] = [digest(written, row), count + 1];
    if (batch.push(row) === BATCH) await flush();
  }
  await flush();

  await client.query(`declare copied cursor for select * from ${table}`);
  for (let more = true; more; ) {
    const { rows } = await client.query<Row>(`fetch ${BATCH} from copied`);
    [read, more] = [rows.reduce(digest, read), rows.length > 0];
  }
  await client.query("close copied");
  if (read !== written)
    throw new ConvertdError("internal_error", `The copy of ${table} differs from the source, so nothing was moved.`);
  return count;
}

export async function requireEmpty({ client }: PostgresTransaction): Promise<void> {
  if ((await client.query("select 1 from accounts limit 1")).rowCount === 0) return;
  throw new ConvertdError(
    "already_exists",
    "The PostgreSQL database already holds accounts. Migrate into an empty one, before any node has started.",
  );
}

/** Copies every table in one transaction, reads each back, and queues what was waiting. Returns the rows of each. */
export function importRecords(target: PostgresStore, source: Connection): Promise<Record<string, number>> {
  return target.write(async (tx) => {
    await requireEmpty(tx);
    await tx.client.query("delete from settings");
    // In the order of their creation, a table comes after those that it refers to.
    const tables = source
      .prepare<[], string>(
        "select name from sqlite_schema where type = 'table' and name not like 'sqlite%' order by rowid",
      )
      .pluck()
      .all();
    const counts: Record<string, number> = {};
    for (const table of tables) counts[table] = await copyTable(tx, source, table);
    const waiting = "select id, family, claim, priority, turn, 0 as runAt from jobs where status = 'queued'";
    for (const job of source.prepare<[], Dispatch>(waiting).iterate()) tx.dispatch(job);
    return counts;
  });
}
