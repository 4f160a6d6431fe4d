import type pg from "pg";
import { type ConstructorOptions, PgBoss } from "pg-boss";
import { FAMILIES } from "../../core/families";
import type { Log } from "../../core/log";
import type { Attempt } from "../../core/store";
import { DAY_MS, SECOND_MS } from "../../core/units";
import { orOutage } from "./pool";

/** Holds one active message for each running attempt. */
export const LEASES = "leases";

/** pg-boss moves a lease here when its worker's heartbeats stop. */
export const LAPSED_LEASES = "lapsed-leases";

const DAY_SECONDS = DAY_MS / SECOND_MS;

/** Makes pg-boss use our connections. */
const bossDatabase = (client: pg.Pool | pg.PoolClient): ConstructorOptions["db"] => ({
  executeSql: (text, values) => orOutage(client.query(text, values)),
});

export async function startBoss(pool: pg.Pool, log: Log, options: ConstructorOptions): Promise<PgBoss> {
  const boss = new PgBoss({ db: bossDatabase(pool), schedule: false, reindex: false, ...options });
  let complainedAt = 0;
  boss.on("error", (error) => {
    // In an outage every poll of every slot fails, which would flood the log.
    if (Date.now() - complainedAt < 10 * SECOND_MS) return;
    complainedAt = Date.now();
    log.warn({ reason: error.message }, "The queue met an error, and will try again");
  });
  return boss.start();
}

export async function createQueues(boss: PgBoss): Promise<void> {
  const keeping = { retentionSeconds: 3650 * DAY_SECONDS, deleteAfterSeconds: 600 };
  // Settling takes a moment and may be repeated, so a worker that dies over it is not waited for.
  await boss.createQueue(LAPSED_LEASES, { ...keeping, retryLimit: 1_000_000, retryDelay: 1, expireInSeconds: 10 });
  // Our rows count the attempts and enforce the time limits, so only silence may end a lease.
  await boss.createQueue(LEASES, {
    ...keeping,
    retryLimit: 0,
    expireInSeconds: 14 * DAY_SECONDS,
    deadLetter: LAPSED_LEASES,
  });
  // Earlier releases kept a message for each waiting job, in a queue for each family. The rows say the same.
  for (const { name } of await boss.getQueues([...FAMILIES])) await boss.deleteQueue(name);
}

/**
 * Runs in the claim's transaction, so an attempt and its lease exist together or not at all. No other lease is ever
 * seen waiting, so the fetch finds this one. Returns its id.
 */
export async function openLease(
  boss: PgBoss,
  client: pg.PoolClient,
  { id, claim }: Attempt,
  leaseSeconds: number,
): Promise<string> {
  const db = bossDatabase(client);
  await boss.insert(LEASES, [{ data: { id, claim }, heartbeatSeconds: leaseSeconds }], { db });
  const [lease] = await boss.fetch(LEASES, { db, ignoreStartAfter: true });
  if (!lease) throw new Error("pg-boss did not hand out the lease that it was just given.");
  return lease.id;
}
