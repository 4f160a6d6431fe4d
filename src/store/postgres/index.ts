import type pg from "pg";
import type { PgBoss } from "pg-boss";
import { ConvertdError, messageOf } from "../../core/errors";
import type { Log } from "../../core/log";
import type { Store } from "../../core/store";
import type { Database, Notice } from "../database";
import { takeStoredTokens } from "../rates";
import { sharedStores } from "../shared-stores";
import { createQueues, startBoss } from "./boss";
import { clusterWorkers, publishCapabilities } from "./capabilities";
import { type Connector, openConnector } from "./connector";
import { applicationName, migrate } from "./migrate";
import { listenForNotices, sendNotices } from "./notices";
import { createPool, drizzleOn, exclusively, transaction, unwrapQueryErrors, WRITE_LOCK } from "./pool";
import { openClusterQueue } from "./queue";
import type { PostgresTransaction, PostgresWrite } from "./transaction";
import { requireWritable } from "./writable";

export type PostgresSettings = {
  url: string;
  migrations: string;
  /** How long a worker may be silent before its jobs go to another. */
  leaseSeconds: number;
  /** The most that it opens, with the one that listens for notices. */
  connections?: number;
  /** Only a server creates or changes the schema, or queues anything. */
  serving: boolean;
  log: Log;
};

export type PostgresStore = Store & { write: PostgresWrite };

const DEFAULT_CONNECTIONS = 5;

/** pg-boss can fail to create its schema while another node is doing the same. */
function startSupervisor(pool: pg.Pool, { leaseSeconds, log }: PostgresSettings): Promise<PgBoss> {
  const supervision = {
    superviseIntervalSeconds: 2,
    monitorIntervalSeconds: Math.ceil(leaseSeconds / 5),
    // By default pg-boss deletes finished messages once a day, and a busy cluster makes millions in that time.
    maintenanceIntervalSeconds: leaseSeconds,
  };
  return exclusively(pool, "queue schema", async () => {
    const boss = await startBoss(pool, log, { registerInstance: false, ...supervision });
    await createQueues(boss);
    return boss;
  });
}

async function open(pool: pg.Pool, connector: Connector, settings: PostgresSettings): Promise<PostgresStore> {
  const { serving, leaseSeconds, log } = settings;
  const boss = serving ? await startSupervisor(pool, settings) : undefined;
  const listener = serving ? await listenForNotices(connector, pool, log) : undefined;
  function requireBoss(): PgBoss {
    if (!boss) throw new Error("Only a server uses the queue.");
    return boss;
  }

  function transact<Result>(work: (tx: PostgresTransaction) => Promise<Result>): Promise<Result> {
    return transaction(pool, { lock: WRITE_LOCK, durable: true }, async (client) => {
      const notices: Notice[] = [];
      const result = await work({
        client,
        db: drizzleOn(client),
        notify: (topic, payload) => void notices.push({ topic, payload }),
      });
      await sendNotices(client, notices);
      return result;
    });
  }

  // Writers also take turns within a node, so that those waiting for the lock do not use up the pool.
  let previous: Promise<unknown> = Promise.resolve();
  const write: PostgresStore["write"] = (work) => {
    const result = previous.then(() => transact(work));
    previous = result.catch(() => undefined);
    return result;
  };

  const database: Database = {
    read: (work) => unwrapQueryErrors(() => work(drizzleOn(pool))),
    write,
    // Here every write is flushed, because workers outlive a crash of PostgreSQL. If it undid a claim, another worker
    // would get the same claim number.
    writeWithoutFlush: write,
    listen: listener?.listen ?? (() => () => undefined),
    async close() {
      await Promise.allSettled([boss?.stop({ close: false }), listener?.close(), previous]);
      await pool.end();
    },
  };
  const stores = sharedStores(database);
  return {
    ...stores,
    write,
    close: database.close,
    check: () => stores.check().then(() => requireWritable(pool)),
    requestRates: {
      async take(rate, cost, now) {
        if (rate.perMinute === 0) return 0;
        const locking = { lock: rate.bucketId, durable: false };
        return transaction(pool, locking, (client) => takeStoredTokens(drizzleOn(client), rate, cost, now));
      },
    },
    async openQueue(capabilities = {}) {
      const instanceName = await publishCapabilities(stores.settings, capabilities);
      const worker = await startBoss(pool, log, { instanceName, instanceHeartbeatSeconds: 5, supervise: false });
      return openClusterQueue(worker, { database, write, capabilities, leaseSeconds, log });
    },
    exclusively: (lock, work) => exclusively(pool, lock, work),
    clusterWorkers: () => clusterWorkers(stores.settings, requireBoss()),
  };
}

export async function openPostgresStore(settings: PostgresSettings): Promise<PostgresStore> {
  const { url, migrations, serving, connections = DEFAULT_CONNECTIONS } = settings;
  if (!/^postgres(ql)?:\/\//.test(url)) {
    throw new ConvertdError("misconfigured", "A database URL must start with postgres://.");
  }
  let pool: pg.Pool | undefined;
  try {
    const connector = await openConnector(url, applicationName(migrations));
    await migrate(connector, migrations, serving);
    pool = createPool(connector, connections - 1);
    return await open(pool, connector, settings);
  } catch (error) {
    await pool?.end();
    if (error instanceof ConvertdError && error.code === "misconfigured") throw error;
    // The URL holds the password, so it is not shown.
    const reason = messageOf((error as Error).cause ?? error);
    throw new ConvertdError("misconfigured", `Cannot use the PostgreSQL database: ${reason}.`);
  }
}
