import type pg from "pg";
import { type ConstructorOptions, PgBoss } from "pg-boss";
import { FAMILIES } from "../../core/families";
import type { Log } from "../../core/log";
import { DAY_MS, SECOND_MS } from "../../core/units";
import type { QueueEntry } from "../database";
import { orOutage } from "./pool";

/** What pg-boss carries: a job's id, and the claim number that the job had when it was queued. */
export type QueueMessage = Pick<QueueEntry, "id" | "claim">;

const DAY_SECONDS = DAY_MS / SECOND_MS;

/** Our priority and our turn share pg-boss's one 32-bit priority. */
const TURNS_PER_PRIORITY = 2 ** 27;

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
  for (const family of FAMILIES) {
    await boss.createQueue(family, {
      // Our rows count the attempts and enforce the time limits, so pg-boss must never give a job up by itself.
      retryLimit: 1_000_000,
      retryDelay: 1,
      expireInSeconds: 14 * DAY_SECONDS,
      retentionSeconds: 3650 * DAY_SECONDS,
      deleteAfterSeconds: 600,
    });
  }
}

/** Runs in the caller's transaction, so a row and its place in the queue exist together or not at all. */
export async function sendToQueue(
  boss: PgBoss,
  client: pg.PoolClient,
  entries: QueueEntry[],
  leaseSeconds: number,
): Promise<void> {
  for (const [family, jobs] of Map.groupBy(entries, (job) => job.family)) {
    const messages = jobs.map(({ id, claim, priority, turn, runAt }) => ({
      data: { id, claim } satisfies QueueMessage,
      // pg-boss runs the highest number first, and we run the lowest.
      priority: -(priority * TURNS_PER_PRIORITY + Math.min(turn, TURNS_PER_PRIORITY - 1)),
      heartbeatSeconds: leaseSeconds,
      ...(runAt > 0 && { startAfter: new Date(runAt) }),
    }));
    await boss.insert(family, messages, { db: bossDatabase(client) });
  }
}
