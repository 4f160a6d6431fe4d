import { and, eq, isNotNull, isNull, sql } from "drizzle-orm";
import PQueue from "p-queue";
import type { Family } from "../../core/families";
import type { Log } from "../../core/log";
import type { Job } from "../../core/records";
import type { JobHandler, Queue } from "../../core/store";
import { MINUTE_MS, SECOND_MS } from "../../core/units";
import { claimQuery, isRunning, settleCrashed } from "../attempts";
import type { Database } from "../database";
import { withFiles } from "../job-files";
import { fixedLimit, placeholder, prepared } from "../queries";
import { isQueued, isReady } from "../queue-order";

const claimNext = prepared((db, { jobs }) => {
  const next = db
    .select({ id: jobs.id })
    .from(jobs)
    .where(isReady(jobs))
    .orderBy(jobs.priority, jobs.turn, jobs.id)
    .limit(fixedLimit(1));
  return claimQuery(db, eq(jobs.id, sql`(${next})`));
});

const soonestQueued = prepared((db, { jobs }) =>
  db
    .select({ runAt: jobs.runAt })
    .from(jobs)
    .where(and(isQueued(jobs), eq(jobs.family, placeholder("family"))))
    .orderBy(jobs.runAt)
    .limit(fixedLimit(1)),
);

export function claim(database: Database, family: Family, now: number): Promise<Job | undefined> {
  return database.writeWithoutFlush(async ({ db }) => {
    const [row] = await claimNext(db, { family, now });
    return (await withFiles(db, row))?.job;
  });
}

/** Only one server uses the database, so whatever is running or half stored when it starts has been abandoned. */
function recover(database: Database): Promise<void> {
  return database.write(async (tx) => {
    const { db } = tx;
    const { jobs, pendingDeletions } = db.tables;
    const running = await db
      .select()
      .from(jobs)
      .where(and(isNull(jobs.completedAt), isRunning(jobs)));
    for (const job of running) await settleCrashed(tx, job, Date.now());
    // The time that the server was off is not part of an outage.
    await db
      .update(jobs)
      .set({ outageSince: null })
      .where(and(isQueued(jobs), isNotNull(jobs.outageSince)));
    await db.update(pendingDeletions).set({ removeAt: 0 });
  });
}

/** Runs one family's jobs. */
type Lane = { stop(): Promise<void> };

function startLane(database: Database, log: Log, family: Family, slots: number, handler: JobHandler): Lane {
  const running = new PQueue({ concurrency: slots });
  const handlers = new Set<Promise<void>>();
  let stopped = false;
  let timer: Timer | undefined;
  let filling: Promise<void> = Promise.resolve();
  let isFillScheduled = false;

  /**
   * Resolves when the job's slot is free. A job may free it early while it stores its results, but no more jobs than
   * there are slots may do so at once. Otherwise slow storage would let finished results pile up without limit.
   */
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
      const [first] = await database.read((db) => soonestQueued(db, { family }));
      if (!first) return undefined;
      const job = await claim(database, family, Date.now());
      if (!job) return Math.min(MINUTE_MS, first.runAt - Date.now());
      void running.add(() => holdSlot(job)).then(() => setImmediate(wake));
    }
    return undefined;
  }

  function wake(): void {
    if (isFillScheduled) return;
    isFillScheduled = true;
    filling = filling.then(async () => {
      isFillScheduled = false;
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
