import { and, eq, isNotNull, isNull, sql } from "drizzle-orm";
import PQueue from "p-queue";
import type { Family } from "../../core/families";
import type { Log } from "../../core/log";
import type { Job } from "../../core/records";
import type { JobHandler, Queue } from "../../core/store";
import { MINUTE_MS, SECOND_MS } from "../../core/units";
import { CLAIMED, isRunning, settleCrashed } from "../attempts";
import { type Database, fixedLimit, prepared, slot } from "../database";
import { withFiles } from "../job-files";
import { isQueued, isReady } from "../queue-order";
import { jobs, pendingDeletions } from "../schema";

const claimNext = prepared((db) => {
  const next = db
    .select({ id: jobs.id })
    .from(jobs)
    .where(isReady)
    .orderBy(jobs.priority, jobs.turn, jobs.id)
    .limit(fixedLimit(1));
  return db
    .update(jobs)
    .set(CLAIMED)
    .where(eq(jobs.id, sql`(${next})`))
    .returning();
});

const soonest = prepared((db) =>
  db
    .select({ runAt: jobs.runAt })
    .from(jobs)
    .where(and(isQueued, eq(jobs.family, slot("family"))))
    .orderBy(jobs.runAt)
    .limit(fixedLimit(1)),
);

export function claim(database: Database, family: Family, now: number): Promise<Job | undefined> {
  return database.writeLightly(async ({ db }) => (await withFiles(db, await claimNext(db).get({ family, now })))?.job);
}

/** Only one server uses the database, so whatever is running or half stored when it starts has been abandoned. */
function recover(database: Database): Promise<void> {
  return database.write(async (tx) => {
    const running = await tx.db
      .select()
      .from(jobs)
      .where(and(isNull(jobs.completedAt), isRunning));
    for (const job of running) await settleCrashed(tx, job, Date.now());
    // The time that the server was off is not part of an outage.
    await tx.db
      .update(jobs)
      .set({ outageSince: null })
      .where(and(isQueued, isNotNull(jobs.outageSince)));
    await tx.db.update(pendingDeletions).set({ removeAt: 0 });
  });
}

type Lane = { stop(): Promise<void> };

function startLane(database: Database, log: Log, family: Family, slots: number, handler: JobHandler): Lane {
  const running = new PQueue({ concurrency: slots });
  const handlers = new Set<Promise<void>>();
  let stopped = false;
  let timer: Timer | undefined;
  let filling: Promise<void> = Promise.resolve();
  let awake = false;

  /** As many jobs may be storing their results as there are slots. Past that, slow storage holds the slots. */
  function holdSlot(job: Job): Promise<void> {
    return new Promise((free) => {
      const handled = handler(job, () => handlers.size <= 2 * slots && free())
        .catch((error) => log.error({ err: error, job: job.id }, "A job's handler failed"))
        .finally(() => {
          handlers.delete(handled);
          free();
        });
      handlers.add(handled);
    });
  }

  /** Returns how long to sleep, or nothing when only an enqueue or a freed slot can bring work. */
  async function fillSlots(): Promise<number | undefined> {
    while (!stopped && running.pending < slots) {
      const first = await soonest(database.reader).get({ family });
      if (!first) return undefined;
      const job = await claim(database, family, Date.now());
      if (!job) return Math.min(MINUTE_MS, first.runAt - Date.now());
      void running.add(() => holdSlot(job)).then(() => setImmediate(wake));
    }
    return undefined;
  }

  function wake(): void {
    if (awake) return;
    awake = true;
    filling = filling.then(async () => {
      awake = false;
      const sleepMs = await fillSlots().catch((error) => {
        log.error({ err: error, family }, "Could not claim a job");
        return SECOND_MS;
      });
      clearTimeout(timer);
      if (sleepMs !== undefined && !stopped) timer = setTimeout(wake, Math.max(1, sleepMs));
    });
  }

  const stopListening = database.listen("queued", (queued) => queued === family && wake());
  wake();

  return {
    async stop() {
      stopped = true;
      stopListening();
      await filling;
      clearTimeout(timer);
      await Promise.all(handlers);
    },
  };
}

export async function openSqliteQueue(database: Database, log: Log): Promise<Queue> {
  await recover(database);
  const lanes: Lane[] = [];
  return {
    async work(family, slots, handler) {
      lanes.push(startLane(database, log, family, slots, handler));
    },
    async stop() {
      await Promise.all(lanes.map((lane) => lane.stop()));
    },
  };
}
