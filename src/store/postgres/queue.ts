import type { PgBoss } from "pg-boss";
import type { Log } from "../../core/log";
import type { Job } from "../../core/records";
import type { Attempt, Capabilities, JobHandler, Queue } from "../../core/store";
import { SECOND_MS } from "../../core/units";
import { isCurrentAttempt, settleCrashed } from "../attempts";
import { claimNext } from "../claims";
import type { Database } from "../database";
import { findJobRow } from "../jobs";
import { type Lane, startLane } from "../lane";
import type { Vacancy } from "../queue-order";
import { LAPSED_LEASES, LEASES, openLease } from "./boss";
import type { PostgresWrite } from "./transaction";

export type QueueSettings = {
  database: Database;
  write: PostgresWrite;
  capabilities: Capabilities;
  leaseSeconds: number;
  log: Log;
};

/** A lease also lapses when its attempt has ended and its worker could not say so. Then nothing is left to do. */
function settleLapsed(database: Database, attempt: Attempt): Promise<void> {
  return database.write(async (tx) => {
    const row = await findJobRow(tx.db, attempt.id);
    if (row && (await isCurrentAttempt(tx.db, attempt))) await settleCrashed(tx, row, Date.now());
  });
}

/** Jobs are claimed from their rows, as on one machine. Each attempt holds a lease, which pg-boss watches. */
export async function openClusterQueue(boss: PgBoss, settings: QueueSettings): Promise<Queue> {
  const { database, write, capabilities, leaseSeconds, log } = settings;
  const lanes: Lane[] = [];
  const leaseOfJob = new WeakMap<Job, string>();

  function claim(vacancy: Vacancy): Promise<Job | undefined> {
    return write(async ({ db, client }) => {
      const job = await claimNext(db, vacancy);
      if (job) leaseOfJob.set(job, await openLease(boss, client, job, leaseSeconds));
      return job;
    });
  }

  /** A worker that is stopping may give up on recording how an attempt ended. Its lease then lapses at once. */
  async function closeLease(job: Job, lease: string): Promise<void> {
    if (await database.read((db) => isCurrentAttempt(db, job))) await boss.fail(LEASES, lease);
    else await boss.deleteJob(LEASES, lease);
  }

  function underLease(handler: JobHandler): JobHandler {
    return async (job, slot) => {
      const lease = leaseOfJob.get(job) ?? "";
      // The next heartbeat makes up for one that fails.
      const beat = (): void => void boss.touch(LEASES, lease).catch(() => undefined);
      const heartbeats = setInterval(beat, (leaseSeconds * SECOND_MS) / 3);
      try {
        await handler(job, slot);
      } finally {
        clearInterval(heartbeats);
        await closeLease(job, lease);
      }
    };
  }

  await boss.work<Attempt>(LAPSED_LEASES, { pollingIntervalSeconds: 1, batchSize: 100 }, async (leases) => {
    for (const { data } of leases) await settleLapsed(database, data);
  });

  return {
    async work(family, slots, handler, room) {
      // A notice of a new job may be lost, so the queue is polled too.
      const lane = { database, log, family, slots, room, pollMs: SECOND_MS, claim, handler: underLease(handler) };
      lanes.push(startLane({ ...lane, installed: capabilities[family] && JSON.stringify(capabilities[family]) }));
    },

    async stop() {
      await Promise.all(lanes.map((lane) => lane.stop()));
      await boss.stop({ graceful: true, close: false });
    },
  };
}
