import { and, eq, type SQL, sql } from "drizzle-orm";
import { FAMILIES } from "../core/families";
import { JOB_STATUSES } from "../core/records";
import type { JobFilter } from "../core/store";
import type { Db } from "./database";
import { searchByName } from "./names/search";
import { type Candidates, type Key, merged, newestWith, type Search } from "./paging";
import { equalIfGiven } from "./queries";

function hasInputIfGiven(db: Db, condition: SQL | undefined): SQL | undefined {
  if (!condition) return undefined;
  const { jobs, jobFiles } = db.tables;
  const isOwnInput = and(eq(jobFiles.jobId, jobs.id), eq(jobFiles.role, "input"));
  // PostgreSQL may answer "exists" by reading all of job_files into a hash table, but never a query for a value.
  return sql`(select 1 from ${jobFiles} where ${and(isOwnInput, condition)} limit 1) = 1`;
}

function matchesFilter(db: Db, filter: JobFilter): SQL | undefined {
  const { jobs, jobFiles } = db.tables;
  return and(
    eq(jobs.accountId, filter.accountId),
    equalIfGiven(jobs.kind, filter.kind),
    equalIfGiven(jobs.status, filter.status),
    equalIfGiven(jobs.family, filter.family),
    equalIfGiven(jobs.target, filter.target),
    equalIfGiven(jobs.bulkId, filter.bulkId),
    equalIfGiven(jobs.tag, filter.tag),
    hasInputIfGiven(db, equalIfGiven(jobFiles.fileId, filter.inputFileId)),
  );
}

/** A job may hold a file several times, and is a candidate once. */
function holdingFile(db: Db, fileId: string): Candidates {
  const { jobFiles } = db.tables;
  const { fileId: file, jobId: job } = jobFiles;
  return (before, count) => sql`
    select ${job} from ${jobFiles}
    where ${file} >= ${fileId} and (${file}, ${job}) < (${fileId}, ${before}) and ${jobFiles.role} <> 'output'
    group by ${file}, ${job} order by ${file} desc, ${job} desc limit ${sql.raw(`${count}`)}`;
}

/** Statuses and families are few, so one index serves every combination: the ranges of those not given are merged. */
function withProperties(db: Db, { accountId, kind, status, family, target, tag }: JobFilter): Candidates {
  const { jobs } = db.tables;
  const kinds = kind ? [kind] : ["conversion", "job", "transient"];
  const label: Key[] = [];
  if (tag !== undefined) label.push([jobs.tag, tag]);
  else if (target !== undefined) label.push([jobs.target, target]);

  function rangesOf(eachKind: string): Candidates[] {
    const owner: [Key, Key] = [
      [jobs.accountId, accountId],
      [jobs.kind, eachKind],
    ];
    if (label.length === 0 && !status && !family) return [newestWith(jobs.id, owner)];
    return (status ? [status] : JOB_STATUSES).flatMap((eachStatus) =>
      (family ? [family] : FAMILIES).map((eachFamily) =>
        newestWith(jobs.id, [...owner, ...label, [jobs.status, eachStatus], [jobs.family, eachFamily]]),
      ),
    );
  }
  return merged(kinds.flatMap(rangesOf));
}

export function jobSearch(db: Db, filter: JobFilter): Search {
  const { jobs } = db.tables;
  const { accountId, name, kind, status, family, target, tag, inputFileId, bulkId } = filter;
  const properties = { kind, status, family, target, tag, inputFileId };
  const search: Search = {
    id: jobs.id,
    matches: matchesFilter(db, filter),
    candidates: inputFileId === undefined ? withProperties(db, filter) : holdingFile(db, inputFileId),
    ...searchByName(db, { list: "jobs", accountId }, name, properties),
  };
  // A bulk is small, so its own index is the best one whatever else is asked.
  return bulkId === undefined ? search : { ...search, candidates: newestWith(jobs.id, [[jobs.bulkId, bulkId]]) };
}
