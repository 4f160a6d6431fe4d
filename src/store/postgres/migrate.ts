import type pg from "pg";
import { ConvertdError } from "../../core/errors";
import { newestSchemaVersion, pendingMigrations } from "../migrations";
import type { Connector } from "./connector";
import { createPool, transaction, WRITE_LOCK } from "./pool";

/** Connections carry this name, so that a newer node can tell which schema the others expect. */
export function applicationName(migrations: string): string {
  return `convertd schema ${newestSchemaVersion(migrations)}`;
}

async function schemaVersion(client: pg.PoolClient): Promise<number> {
  const table = await client.query("select to_regclass('schema_version') as name");
  if (table.rows[0].name === null) return 0;
  return (await client.query("select version from schema_version")).rows[0].version;
}

/**
 * An older node would fail every request and hold on to its jobs if its tables changed under it. Up to schema 3,
 * nodes named their connections just "convertd". One that connects after this check waits for the write lock,
 * finds a newer schema and refuses to start.
 */
async function requireNoOlderNodes(client: pg.PoolClient): Promise<void> {
  const { rows } = await client.query<{ address: string }>(`
    select distinct coalesce(host(client_addr), 'a local socket') as address from pg_stat_activity
    where datname = current_database()
      and (application_name = 'convertd' or application_name like 'convertd schema %')
      and application_name <> current_setting('application_name')`);
  if (rows.length === 0) return;
  const addresses = rows.map(({ address }) => address).join(", ");
  const message = `The PostgreSQL database needs an upgrade, but another version of convertd is still connected from ${addresses}. Stop every older node first. Nothing was changed.`;
  throw new ConvertdError("misconfigured", message);
}

/** Applies every pending migration in one transaction. Only a server may; an admin command is refused instead. */
export async function migrate(connector: Connector, migrations: string, serving: boolean): Promise<void> {
  // Migrating a long history takes longer than any ordinary query may, and other nodes wait for it here.
  const pool = createPool(connector, 1, { query_timeout: 0 });
  try {
    await transaction(pool, { lock: WRITE_LOCK, durable: true }, async (client) => {
      const version = await schemaVersion(client);
      const pending = pendingMigrations(migrations, version, "The PostgreSQL database");
      if (pending.length === 0) return;
      if (!serving) {
        const message = `The PostgreSQL database is ${version > 0 ? "out of date" : "empty"}. Run "convertd serve" once.`;
        throw new ConvertdError("misconfigured", message);
      }
      if (version > 0) await requireNoOlderNodes(client);
      else await client.query("create table schema_version as select 0 as version");
      for (const sql of pending) await client.query(sql);
      await client.query("update schema_version set version = $1", [version + pending.length]);
    });
  } finally {
    await pool.end();
  }
}
