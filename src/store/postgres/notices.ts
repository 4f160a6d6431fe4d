import { EventEmitter } from "node:events";
import pg from "pg";
import { repeat } from "../../core/repeat";
import { SECOND_MS } from "../../core/units";
import type { Database, Notice } from "../database";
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

/** Notices sent while the connection is down are lost, so they only ever hasten what a poll would find. */
export async function listenForNotices(
  settings: pg.ClientConfig,
): Promise<{ listen: Database["listen"]; close(): Promise<void> }> {
  const events = new EventEmitter().setMaxListeners(0);
  const first = Promise.withResolvers<void>();

  async function stayConnected(signal: AbortSignal): Promise<void> {
    const client = new pg.Client(settings);
    const { promise: lost, resolve } = Promise.withResolvers<unknown>();
    client.on("error", resolve).on("end", () => resolve(undefined));
    client.on("notification", ({ payload = "" }) => {
      const [topic = "", subject] = payload.split(" ");
      events.emit(topic, subject);
    });
    signal.addEventListener("abort", resolve);
    try {
      await client.connect();
      await client.query(`listen ${CHANNEL}`);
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
