import { and, eq, inArray, isNull, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import type { Job, JobFile, JobWithOutputs } from "../core/records";
import { type Db, inBatches, insertAll, prepared, slot } from "./database";
import { files, jobFiles, jobs } from "./schema";

export type JobRow = typeof jobs.$inferSelect;

type Role = (typeof jobFiles.$inferSelect)["role"];

/** Written out, because a partial index is only used when its condition is not a bound value. */
export const isInputOrAsset = sql`${jobFiles.role} <> 'output'`;

export function addJobFiles(db: Db, jobId: string, role: Role, list: JobFile[]): Promise<void> {
  const rows = list.map(({ fileId, name, mime }, position) => ({ jobId, role, position, fileId, name, mime }));
  return insertAll(db, jobFiles, rows);
}

/** The query for the unfinished jobs that have a file as an input or an asset. */
export const jobsHolding = (db: Db, fileId: SQLWrapper) =>
  db
    .selectDistinct({ id: jobs.id })
    .from(jobFiles)
    .innerJoin(jobs, eq(jobs.id, jobFiles.jobId))
    .where(and(eq(jobFiles.fileId, fileId), isInputOrAsset, isNull(jobs.completedAt)));

const filesWhere = (db: Db, condition: SQL) =>
  db
    .select({ entry: jobFiles, file: files })
    .from(jobFiles)
    .leftJoin(files, and(eq(jobFiles.role, "output"), eq(files.id, jobFiles.fileId)))
    .where(condition)
    .orderBy(jobFiles.jobId, jobFiles.role, jobFiles.position);

const filesOfJob = prepared((db) => filesWhere(db, eq(jobFiles.jobId, slot("id"))));

type FileRow = Awaited<ReturnType<typeof filesWhere>>[number];

/**
 * Outside a transaction the files are read a moment after the job's row. By then the job may have completed, and
 * its outputs are left out to match the row. Or retention may have dropped it, and there is no job to return.
 */
function assemble(row: JobRow, fileRows: FileRow[]): JobWithOutputs | undefined {
  if (fileRows.length === 0) return undefined;
  const job: Job = { ...row, inputs: [], assets: [] };
  const found: JobWithOutputs = { job, outputs: [] };
  for (const { entry, file } of fileRows) {
    const jobFile = { fileId: entry.fileId, name: entry.name, mime: entry.mime };
    if (entry.role === "input") job.inputs.push(jobFile);
    else if (entry.role === "asset") job.assets.push(jobFile);
    else if (row.status === "completed") found.outputs.push({ ...jobFile, file });
  }
  return found;
}

export async function withFiles(db: Db, row: JobRow | undefined): Promise<JobWithOutputs | undefined> {
  return row && assemble(row, await filesOfJob(db).all({ id: row.id }));
}

export async function allWithFiles(db: Db, rows: JobRow[]): Promise<JobWithOutputs[]> {
  const found: JobWithOutputs[] = [];
  for (const batch of inBatches(rows)) {
    const ids = batch.map(({ id }) => id);
    const filesByJob = Map.groupBy(await filesWhere(db, inArray(jobFiles.jobId, ids)), ({ entry }) => entry.jobId);
    found.push(...batch.flatMap((row) => assemble(row, filesByJob.get(row.id) ?? []) ?? []));
  }
  return found;
}
