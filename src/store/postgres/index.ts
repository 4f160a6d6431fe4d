import type pg from "pg";
import type { PgBoss } from "pg-boss";
import { ConvertdError, messageOf } from "../../core/errors";
import type { Log } from "../../core/log";
import type { Store } from "../../core/store";
import type { Database, Dispatch, Topic, Transaction } from "../database";
import { pendingMigrations } from "../migrations";
import { takeStoredTokens } from "../rates";
import { recordStores } from "../records";
import { createQueues, sendSlips, startBoss } from "./boss";
import { clusterCapabilities, publishOffer } from "./capabilities";
import { migrationForPostgres } from "./dialect";
import { listenForNotices, sendNotices } from "./notices";
import { createPool, exclusively, queriesOn, transaction } from "./pool";
import { bossQueue } from "./queue";

export type PostgresSettings = {
  url: string;
  migrations: string;
  /** How long a worker may be silent before its jobs go to another. */
  leaseSeconds: number;
  /** Only a server creates or changes the schema, or queues anything. */
  serving: boolean;
  log: Log;
};

export type PostgresTransaction = Transaction & { client: pg.PoolClient };

export type PostgresStore = Store & {
  write<Result>(work: (tx: PostgresTransaction) => Promise<Result>): Promise<Result>;
};

function migrate(pool: pg.Pool, { migrations, serving }: PostgresSettings): Promise<void> {
  return transaction(pool, { lock: "write", durable: true }, async (client) => {
    const exists = (await client.query("select to_regclass('schema_version') as name")).rows[0].name !== null;
    const version: number = exists ? (await client.query("select version from schema_version")).rows[0].version : 0;
    const pending = pendingMigrations(migrations, version, "The PostgreSQL database");
    if (pending.length === 0) return;
    if (!serving)
      throw new ConvertdError(
        "misconfigured",
        `The PostgreSQL database is ${exists ? "out of date" : "empty"}. Run "convertd serve" once.`,
      );
    if (!exists) await client.query("create table schema_version as select 0 as version");
    for (const sql of pending) await client.query(migrationForPostgres(sql));
    await client.query("update schema_version set version = $1", [version + pending.length]);
  });
}

/** pg-boss can fail to create its schema while another node is doing the same. */
function startSupervisor(pool: pg.Pool, { leaseSeconds, log }: PostgresSettings): Promise<PgBoss> {
  const supervision = { superviseIntervalSeconds: 2, monitorIntervalSeconds: Math.ceil(leaseSeconds / 5) };
  return exclusively(pool, "queue schema", async () => {
    const boss = await startBoss(pool, log, { registerInstance: false, ...supervision });
    await createQueues(boss);
    return boss;
  });
}

async function open(pool: pg.Pool, settings: PostgresSettings): Promise<PostgresStore> {
  const { url, serving, leaseSeconds, log } = settings;
  await migrate(pool, settings);
  const boss = serving ? await startSupervisor(pool, settings) : undefined;
  const notices = serving ? await listenForNotices(url) : undefined;
  function requireBoss(): PgBoss {
    if (!boss) throw new Error("Only a server uses the queue.");
    return boss;
  }

  // Writers also take turns within a node, so that those waiting for the lock do not use up the pool.
  let previous: Promise<unknown> = Promise.resolve();
  const write: PostgresStore["write"] = (work) => {
    const result = previous.then(() =>
      transaction(pool, { lock: "write", durable: true }, async (client) => {
        const [told, dispatched]: [[Topic, string][], Dispatch[]] = [[], []];
        const result = await work({
          client,
          db: queriesOn(client),
          notify: (...notice) => void told.push(notice),
          dispatch: (job) => void dispatched.push(job),
        });
        if (dispatched.length > 0) await sendSlips(requireBoss(), client, dispatched, leaseSeconds);
        for (const family of new Set(dispatched.map((job) => job.family))) told.push(["queued", family]);
        await sendNotices(client, told);
        return result;
      }),
    );
    previous = result.catch(() => undefined);
    return result;
  };

  const database: Database = {
    reader: queriesOn(pool),
    write,
    // Workers outlive a crash of PostgreSQL. One whose claim it forgot would finish the slip of a job still queued.
    writeLightly: write,
    listen: notices?.listen ?? (() => () => undefined),
    async close() {
      await Promise.allSettled([boss?.stop({ close: false }), notices?.close(), previous]);
      await pool.end();
    },
  };
  const records = recordStores(database);
  return {
    ...records,
    write,
    close: database.close,
    requestRates: {
      take: async (rate, cost, now) =>
        rate.perMinute &&
        transaction(pool, { lock: rate.bucketId, durable: false }, (client) =>
          takeStoredTokens(queriesOn(client), rate, cost, now),
        ),
    },
    async openQueue(offer = {}) {
      const instanceName = await publishOffer(records.settings, offer);
      return bossQueue(
        database,
        await startBoss(pool, log, { instanceName, instanceHeartbeatSeconds: 5, supervise: false }),
      );
    },
    clusterCapabilities: () => clusterCapabilities(records.settings, requireBoss()),
  };
}

export async function openPostgresStore(settings: PostgresSettings): Promise<PostgresStore> {
  if (!/^postgres(ql)?:\/\//.test(settings.url))
    throw new ConvertdError("misconfigured", "A database URL must start with postgres://.");
  const pool = createPool(settings.url);
  try {
    return await open(pool, settings);
  } catch (error) {
    await pool.end();
    if (error instanceof ConvertdError && error.code === "misconfigured") throw error;
    // The URL holds the password, so it is not shown.
    throw new ConvertdError(
      "misconfigured",
      `Cannot use the PostgreSQL database: ${messageOf((error as Error).cause ?? error)}.`,
    );
  }
}
