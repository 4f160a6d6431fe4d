import { eq, sql } from "drizzle-orm";
import type { Job } from "../core/records";
import { SECOND_MS } from "../core/units";
import type { Db } from "./database";
import { withFiles } from "./job-files";
import { placeholder, prepared } from "./queries";
import { findNextJob, type Vacancy } from "./queue-order";
import { chargeShare, serveShare } from "./shares";

/** An estimate that is too high costs an account no more than this. */
const MAX_ADVANCE_MS = 10 * SECOND_MS;

const startAttempt = prepared((db, { jobs }) =>
  db
    .update(jobs)
    .set({
      status: "processing",
      attempts: sql`${jobs.attempts} + 1`,
      claim: sql`${jobs.claim} + 1`,
      startedAt: placeholder("now"),
    })
    .where(eq(jobs.id, placeholder("id")))
    .returning(),
);

const setLong = prepared((db, { jobs }) =>
  db
    .update(jobs)
    .set({ workClass: "long" })
    .where(eq(jobs.id, placeholder("id"))),
);

/** What an account is charged when its job starts. Any time beyond that is charged as it passes. */
export function advanceMs(job: Job): number {
  return Math.min(job.estimateMs, MAX_ADVANCE_MS);
}

/** Starts an attempt at the next job. It must run in a write, where nobody else can take the job that it finds. */
export async function claimNext(db: Db, vacancy: Vacancy): Promise<Job | undefined> {
  const next = await findNextJob(db, vacancy);
  if (!next) return undefined;
  const [row] = await startAttempt(db, { id: next.id, now: vacancy.now });
  const job = (await withFiles(db, row))?.job;
  if (!job) return undefined;
  if (vacancy.quickExcept) await chargeShare(db, job, advanceMs(job));
  else await serveShare(db, job, next.usedMs, advanceMs(job));
  return job;
}

/** If the job is ever queued again, it waits for a slot. */
export async function markLong(db: Db, id: string): Promise<void> {
  await setLong(db, { id });
}
