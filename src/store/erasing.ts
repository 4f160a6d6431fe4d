import { and, eq, sql } from "drizzle-orm";
import type { Transaction } from "./database";
import { endJob } from "./ending";
import { placeholder, prepared } from "./queries";

// Nothing that came through Gotenberg's port is kept. A job's row stays, but only with what the console counts: its
// account, times, status and error code. Without rows in job_files it is no longer found or listed.

const deleteEntries = prepared((db, { jobFiles }) => db.delete(jobFiles).where(eq(jobFiles.jobId, placeholder("id"))));

const emptyRow = prepared((db, { jobs }) =>
  db
    .update(jobs)
    .set({ kind: "transient", steps: [], secretKeys: [], warnings: [], errorMessage: null })
    .where(eq(jobs.id, placeholder("id"))),
);

const transientJobsOfFile = prepared((db, { jobs, jobFiles }) => {
  // A partial index is only used when its condition is written out, and not a bound value.
  const isInputOrAsset = sql`${jobFiles.role} <> 'output'`;
  return db
    .selectDistinct({ id: jobs.id })
    .from(jobFiles)
    .innerJoin(jobs, eq(jobs.id, jobFiles.jobId))
    .where(and(eq(jobFiles.fileId, placeholder("fileId")), isInputOrAsset, eq(jobs.kind, "transient")));
});

/** Cancels the job unless it has ended, and erases its file names, steps and messages. */
export async function eraseJob(tx: Transaction, id: string, now: number): Promise<void> {
  await endJob(tx, id, { status: "cancelled" }, now);
  await deleteEntries(tx.db, { id });
  await emptyRow(tx.db, { id });
}

/** For a file whose request did not live to erase its own job. */
export async function eraseTransientJobOf(tx: Transaction, fileId: string, now: number): Promise<void> {
  for (const { id } of await transientJobsOfFile(tx.db, { fileId })) await eraseJob(tx, id, now);
}
