import { and, isNotNull, isNull } from "drizzle-orm";
import type { Log } from "../../core/log";
import type { Job } from "../../core/records";
import type { Queue } from "../../core/store";
import { MINUTE_MS } from "../../core/units";
import { isRunning, settleCrashed } from "../attempts";
import { claimNext } from "../claims";
import type { Database } from "../database";
import { type Lane, startLane } from "../lane";
import { isQueued, type Vacancy } from "../queue-order";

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

export async function openSqliteQueue(database: Database, log: Log): Promise<Queue> {
  await recover(database);
  const lanes: Lane[] = [];
  const claim = (vacancy: Vacancy): Promise<Job | undefined> =>
    database.writeWithoutFlush(({ db }) => claimNext(db, vacancy));
  return {
    async work(family, slots, handler, room) {
      lanes.push(startLane({ database, log, family, slots, room, pollMs: MINUTE_MS, claim, handler }));
    },
    async stop() {
      await Promise.all(lanes.map((lane) => lane.stop()));
    },
  };
}
