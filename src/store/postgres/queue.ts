import { and, eq } from "drizzle-orm";
import type { PgBoss } from "pg-boss";
import type { Job } from "../../core/records";
import type { Queue } from "../../core/store";
import { claimQuery, isCurrentAttempt, settleCrashed } from "../attempts";
import type { Database } from "../database";
import { withFiles } from "../job-files";
import { findJobRow } from "../jobs";
import { placeholder, prepared } from "../queries";
import { isQueued } from "../queue-order";
import type { QueueMessage } from "./boss";

const claimRow = prepared((db, { jobs }) =>
  claimQuery(db, and(eq(jobs.id, placeholder("id")), eq(jobs.claim, placeholder("claim")), isQueued(jobs))),
);

/**
 * pg-boss delivers a message again when its worker's heartbeats stop, so a message may be one of three things.
 * If the row is queued under the message's claim number, the job is ready to run. If the row is running under the
 * next number, this message started that attempt and its worker has died. Any other message is out of date.
 */
function claim(database: Database, message: QueueMessage): Promise<Job | undefined> {
  const { id } = message;
  return database.writeWithoutFlush(async (tx) => {
    const now = Date.now();
    const [claimed] = await claimRow(tx.db, { id, claim: message.claim, now });
    if (claimed) return (await withFiles(tx.db, claimed))?.job;
    const row = await findJobRow(tx.db, id);
    if (row && (await isCurrentAttempt(tx.db, { id, claim: message.claim + 1 }))) await settleCrashed(tx, row, now);
    return undefined;
  });
}

/** A worker that is stopping may give up on recording how an attempt ended. Throwing keeps the message in the queue. */
async function requireSettled(database: Database, job: Job): Promise<void> {
  if (await database.read((db) => isCurrentAttempt(db, job))) throw new Error("The attempt's end was not recorded.");
}

export function bossQueue(database: Database, boss: PgBoss): Queue {
  const stopListening: (() => void)[] = [];
  return {
    async work(family, slots, handler) {
      for (let started = 0; started < slots; started++) {
        const worker: string = await boss.work<QueueMessage>(
          family,
          { pollingIntervalSeconds: 1 },
          async ([message]) => {
            const job = message && (await claim(database, message.data));
            if (job) {
              // The slot is not freed early here: the heartbeats must last until the result is stored.
              await handler(job, () => undefined);
              await requireSettled(database, job);
            }
            // Otherwise pg-boss would pause after every job.
            boss.notifyWorker(worker);
          },
        );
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
