import { and, desc, eq, exists, isNull, type SQL, sql } from "drizzle-orm";
import type { JobWithOutputs } from "../core/records";
import type { FamilyLoad, JobFilter, JobStore } from "../core/store";
import { admitJobs, findLimitReached } from "./admission";
import type { Database, Db, JobRow } from "./database";
import { endJob } from "./ending";
import { eraseJob } from "./erasing";
import { allWithFiles, withFiles } from "./job-files";
import { containsIfGiven, equalIfGiven, pastCursor, placeholder, prepared } from "./queries";
import { isQueued } from "./queue-order";

const jobWithId = prepared((db, { jobs }) =>
  db
    .select()
    .from(jobs)
    .where(eq(jobs.id, placeholder("id"))),
);

export async function findJobRow(db: Db, id: string): Promise<JobRow | undefined> {
  const [row] = await jobWithId(db, { id });
  return row;
}

function hasInputIfGiven(db: Db, condition: SQL | undefined): SQL | undefined {
  if (!condition) return undefined;
  const { jobs, jobFiles } = db.tables;
  const isOwnInput = and(eq(jobFiles.jobId, jobs.id), eq(jobFiles.role, "input"));
  return exists(db.select({ jobId: jobFiles.jobId }).from(jobFiles).where(and(isOwnInput, condition)));
}

async function listJobs(db: Db, filter: JobFilter): Promise<JobWithOutputs[]> {
  const { jobs, jobFiles } = db.tables;
  const matches = and(
    eq(jobs.accountId, filter.accountId),
    equalIfGiven(jobs.kind, filter.kind),
    equalIfGiven(jobs.status, filter.status),
    equalIfGiven(jobs.family, filter.family),
    equalIfGiven(jobs.target, filter.target),
    equalIfGiven(jobs.bulkId, filter.bulkId),
    equalIfGiven(jobs.tag, filter.tag),
    hasInputIfGiven(db, equalIfGiven(jobFiles.fileId, filter.inputFileId)),
    hasInputIfGiven(db, containsIfGiven(jobFiles.name, filter.name)),
    pastCursor(jobs.id, filter),
  );
  const rows = await db.select().from(jobs).where(matches).orderBy(desc(jobs.id)).limit(filter.limit);
  return allWithFiles(db, rows);
}

function loadOfFamilies(db: Db): Promise<FamilyLoad[]> {
  const { jobs } = db.tables;
  return db
    .select({
      family: jobs.family,
      queued: sql`count(*) filter (where ${isQueued(jobs)})`.mapWith(Number),
      running: sql`count(*) filter (where not ${isQueued(jobs)})`.mapWith(Number),
      oldestQueuedAt: sql`min(${jobs.queuedAt}) filter (where ${isQueued(jobs)})`.mapWith(Number),
    })
    .from(jobs)
    .where(isNull(jobs.completedAt))
    .groupBy(jobs.family);
}

export function jobStore(database: Database): JobStore {
  return {
    admit: (admission) => database.write((tx) => admitJobs(tx, admission)),

    wouldRefuse: (charge) => database.read((db) => findLimitReached(db, charge, 1)),

    get: (id) => database.read(async (db) => withFiles(db, await findJobRow(db, id))),

    list: (filter) => database.read((db) => listJobs(db, filter)),

    ofBulk: (bulkId) =>
      database.read(async (db) => {
        const { jobs } = db.tables;
        return allWithFiles(db, await db.select().from(jobs).where(eq(jobs.bulkId, bulkId)).orderBy(jobs.id));
      }),

    cancel: (id, now) =>
      database.write(async (tx) => {
        await endJob(tx, id, { status: "cancelled" }, now);
      }),

    erase: (id, now) => database.writeWithoutFlush((tx) => eraseJob(tx, id, now)),

    load: () => database.read(loadOfFamilies),

    onEnded: (listener) => database.listen("ended", listener),
  };
}
