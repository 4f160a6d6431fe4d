import { EventEmitter } from "node:events";
import pg from "pg";
import type { Log } from "../../core/log";
import { repeat } from "../../core/repeat";
import { SECOND_MS } from "../../core/units";
import type { Database, Notice } from "../database";
import type { Connector } from "./connector";
import { orOutage } from "./pool";

const CHANNEL = "convertd";

/** PostgreSQL delivers them to every node when the transaction commits. */
export async function sendNotices(client: pg.PoolClient, notices: Notice[]): Promise<void> {
  if (notices.length === 0) return;
  const payloads = notices.map(({ topic, payload }) => `${topic} ${payload}`);
  await orOutage(
    client.query(`select pg_notify('${CHANNEL}', payload) from unnest($1::text[]) as payload`, [payloads]),
  );
}

/**
 * A pooler in transaction mode accepts LISTEN, and then drops what arrives. So the client is sent a notice on a
 * channel of its own, which PostgreSQL delivers no later than the answer to the client's next query.
 */
async function hearsNotices(client: pg.Client, pool: pg.Pool): Promise<boolean> {
  const probe = `probe_${crypto.randomUUID().replaceAll("-", "")}`;
  let heard = false;
  client.once("notification", () => {
    heard = true;
  });
  await client.query(`listen ${probe}`);
  await pool.query(`notify ${probe}`);
  await client.query("select 1");
  return heard;
}

const NO_NOTICES =
  "LISTEN does not work on this connection, as behind a pooler in transaction mode. This node polls instead, so jobs start and are reported later";

/** Notices sent while the connection is down are lost, so they only ever hasten what a poll would find. */
export async function listenForNotices(
  connector: Connector,
  pool: pg.Pool,
  log: Log,
): Promise<{ listen: Database["listen"]; close(): Promise<void> }> {
  const events = new EventEmitter().setMaxListeners(0);
  const first = Promise.withResolvers<void>();
  let hasWarned = false;

  async function stayConnected(signal: AbortSignal): Promise<void> {
    const client = new pg.Client(connector.settings());
    const { promise: lost, resolve } = Promise.withResolvers<unknown>();
    client.on("error", resolve).on("end", () => resolve(undefined));
    client.on("notification", ({ payload = "" }) => {
      const [topic = "", subject] = payload.split(" ");
      events.emit(topic, subject);
    });
    signal.addEventListener("abort", resolve);
    try {
      await client.connect();
      if (await hearsNotices(client, pool)) await client.query(`listen ${CHANNEL}`);
      else if (!hasWarned) {
        log.warn({}, NO_NOTICES);
        hasWarned = true;
      }
      first.resolve();
      await lost;
    } finally {
      first.resolve();
      signal.removeEventListener("abort", resolve);
      await client.end();
    }
  }

  const close = repeat(SECOND_MS / 2, stayConnected, () => undefined);
  await first.promise;
  return {
    close,
    listen(topic, listener) {
      events.on(topic, listener);
      return () => void events.off(topic, listener);
    },
  };
}
