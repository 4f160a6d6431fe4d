import { eq } from "drizzle-orm";
import type { PgBoss } from "pg-boss";
import { hasEnded, type Job } from "../../core/records";
import type { Queue } from "../../core/store";
import { CLAIMED, settleCrashed } from "../attempts";
import { type Database, prepared, slot } from "../database";
import { withFiles } from "../job-files";
import { jobs } from "../schema";
import type { Slip } from "./boss";

const withId = eq(jobs.id, slot("id"));
const rowWithId = prepared((db) => db.select().from(jobs).where(withId));
const claimRow = prepared((db) => db.update(jobs).set(CLAIMED).where(withId).returning());

/**
 * pg-boss hands a slip out again when its worker's heartbeats stop, and does not stop that worker. The claim number
 * does: it tells a fresh slip from one whose attempt was abandoned, and both from one that is out of date.
 */
function claim(database: Database, slip: Slip): Promise<Job | undefined> {
  return database.writeLightly(async (tx) => {
    const [row, now] = [await rowWithId(tx.db).get({ id: slip.id }), Date.now()];
    if (!row || hasEnded(row.status)) return undefined;
    if (row.status === "queued") {
      if (row.claim !== slip.claim) return undefined;
      return (await withFiles(tx.db, await claimRow(tx.db).get({ id: slip.id, now })))?.job;
    }
    if (row.claim === slip.claim + 1) await settleCrashed(tx, row, now);
    return undefined;
  });
}

/** A worker that is stopping may give up on recording how an attempt ended. Throwing keeps the slip in the queue. */
async function requireSettled({ reader }: Database, job: Job): Promise<void> {
  const row = await rowWithId(reader).get({ id: job.id });
  if (row?.claim === job.claim && row.status !== "queued" && !hasEnded(row.status))
    throw new Error("The attempt's end was not recorded.");
}

export function bossQueue(database: Database, boss: PgBoss): Queue {
  const stopListening: (() => void)[] = [];
  return {
    async work(family, slots, handler) {
      for (let started = 0; started < slots; started++) {
        const worker: string = await boss.work<Slip>(family, { pollingIntervalSeconds: 1 }, async ([slip]) => {
          const job = slip && (await claim(database, slip.data));
          if (job) {
            // The slot is not freed early here: the heartbeats must last until the result is stored.
            await handler(job, () => undefined);
            await requireSettled(database, job);
          }
          // Otherwise pg-boss would pause after every job.
          boss.notifyWorker(worker);
        });
        stopListening.push(database.listen("queued", (queued) => queued === family && boss.notifyWorker(worker)));
      }
    },

    async stop() {
      for (const stop of stopListening) stop();
      // The workers end their own jobs when the grace period is over.
      await boss.stop({ graceful: true, close: false, timeout: 2 ** 31 - 1 });
    },
  };
}
