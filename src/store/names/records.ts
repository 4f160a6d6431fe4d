import { and, type Column, eq, inArray, ne, type SQL } from "drizzle-orm";
import type { Db } from "../database";
import { nextTurn } from "../paging";
import { inBatches, placeholder, prepared } from "../queries";
import { addNameTerms, propertyTerm, propertyTerms, type Term } from "./terms";

/** Each account has one index for its jobs, and one for its files. */
export type Owner = { list: "jobs" | "files"; accountId: string };

export function ownedBy(table: { list: Column; accountId: Column }, { list, accountId }: Owner): SQL | undefined {
  return and(eq(table.accountId, accountId), eq(table.list, list));
}

/** A job has the names of all its inputs and results. */
export function namesOf(db: Db, list: Owner["list"], ids: string[]): Promise<{ id: string; name: string }[]> {
  const { files, jobFiles } = db.tables;
  if (list === "files") return db.select({ id: files.id, name: files.name }).from(files).where(inArray(files.id, ids));
  return db
    .select({ id: jobFiles.jobId, name: jobFiles.name })
    .from(jobFiles)
    .where(and(inArray(jobFiles.jobId, ids), ne(jobFiles.role, "asset")));
}

/** The most records that the functions below take at once. */
export const RECORDS_PER_TURN = 128;

const ID_NAMES = Array.from({ length: RECORDS_PER_TURN }, (_, index) => `id${index}`);

function isAmongIds(column: Column): SQL {
  return inArray(column, ID_NAMES.map(placeholder));
}

/** The values for `isAmongIds`. A fixed number of them lets a query be built once. */
function idValues(ids: string[]): Record<string, string> {
  return Object.fromEntries(ID_NAMES.map((name, index) => [name, ids[index] ?? ""]));
}

const filesWithIds = prepared((db, { files }) =>
  db.select({ id: files.id, mime: files.mime, name: files.name }).from(files).where(isAmongIds(files.id)),
);

const jobsWithIds = prepared((db, { jobs }) => {
  const { id, kind, status, family, target, tag } = jobs;
  return db.select({ id, kind, status, family, target, tag }).from(jobs).where(isAmongIds(id));
});

const entriesOfJobs = prepared((db, { jobFiles }) => {
  const { jobId, role, fileId, name } = jobFiles;
  return db
    .select({ jobId, role, fileId, name })
    .from(jobFiles)
    .where(and(isAmongIds(jobId), ne(role, "asset")));
});

const deleteFromBacklog = prepared((db, { searchBacklog }) =>
  db
    .delete(searchBacklog)
    .where(and(isAmongIds(searchBacklog.id), eq(searchBacklog.list, placeholder("list"))))
    .returning({ id: searchBacklog.id }),
);

/** Returns how many were still there. */
export async function removeFromBacklog(db: Db, list: Owner["list"], ids: string[]): Promise<number> {
  return (await deleteFromBacklog(db, { ...idValues(ids), list })).length;
}

/** Records of the same class have the same properties, apart from their tags and inputs, which may all differ. */
export type Indexable = { className: string; terms: Set<Term> };

async function indexableFiles(db: Db, ids: string[]): Promise<Map<string, Indexable>> {
  const records = new Map<string, Indexable>();
  for (const file of await filesWithIds(db, idValues(ids))) {
    const terms = new Set([propertyTerm("mime", file.mime)]);
    addNameTerms(terms, file.name);
    records.set(file.id, { className: file.mime, terms });
  }
  return records;
}

async function indexableJobs(db: Db, ids: string[]): Promise<Map<string, Indexable>> {
  const records = new Map<string, Indexable>();
  for (const { id, ...properties } of await jobsWithIds(db, idValues(ids))) {
    const className = [properties.kind, properties.status, properties.family, properties.target].join();
    records.set(id, { className, terms: new Set(propertyTerms(properties)) });
  }
  // One job may have thousands of results.
  for (const batch of inBatches(await entriesOfJobs(db, idValues(ids)))) {
    await nextTurn();
    for (const entry of batch) {
      const terms = records.get(entry.jobId)?.terms;
      if (!terms) continue;
      addNameTerms(terms, entry.name);
      if (entry.role === "input") terms.add(propertyTerm("inputFileId", entry.fileId));
    }
  }
  return records;
}

/** What to index of each of these records that still exists. */
export function indexable(db: Db, list: Owner["list"], ids: string[]): Promise<Map<string, Indexable>> {
  return list === "files" ? indexableFiles(db, ids) : indexableJobs(db, ids);
}
