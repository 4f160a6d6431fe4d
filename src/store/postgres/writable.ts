import type pg from "pg";
import { ConvertdError } from "../../core/errors";
import { orOutage } from "./pool";

/** Throws on a standby, and on a database that has been set read-only. It writes nothing. */
export async function requireWritable(pool: pg.Pool): Promise<void> {
  const client = await orOutage(pool.connect());
  let isWritable = false;
  try {
    const { rows } = await orOutage(client.query("select current_setting('transaction_read_only') as read_only"));
    isWritable = rows[0]?.read_only === "off";
  } finally {
    // After a failover, only a new connection reaches the new primary.
    client.release(!isWritable);
  }
  if (!isWritable)
    throw new ConvertdError("storage_unavailable", "The database is read-only.", { outage: "read_only" });
}
