import { and, type Column, eq, inArray, ne, type SQL } from "drizzle-orm";
import type { Db } from "../database";
import { nextTurn } from "../paging";
import { inBatches } from "../queries";
import { addNameTerms, propertyTerms } from "./terms";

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

async function termsOfFiles(db: Db, ids: string[]): Promise<Map<string, Set<string>>> {
  const { files } = db.tables;
  const rows = await db.select({ id: files.id, mime: files.mime }).from(files).where(inArray(files.id, ids));
  return new Map(rows.map(({ id, mime }) => [id, new Set(propertyTerms({ mime }))]));
}

async function termsOfJobs(db: Db, ids: string[]): Promise<Map<string, Set<string>>> {
  const { jobs, jobFiles } = db.tables;
  const { id, kind, status, family, target, tag } = jobs;
  const rows = await db.select({ id, kind, status, family, target, tag }).from(jobs).where(inArray(id, ids));
  const terms = new Map(rows.map(({ id, ...properties }) => [id, new Set(propertyTerms(properties))]));
  const inputs = await db
    .select({ jobId: jobFiles.jobId, inputFileId: jobFiles.fileId })
    .from(jobFiles)
    .where(and(inArray(jobFiles.jobId, ids), eq(jobFiles.role, "input")));
  for (const { jobId, inputFileId } of inputs) {
    for (const term of propertyTerms({ inputFileId })) terms.get(jobId)?.add(term);
  }
  return terms;
}

/** The terms of each of these records that still exists. */
export async function termsOf(db: Db, list: Owner["list"], ids: string[]): Promise<Map<string, Set<string>>> {
  const terms = await (list === "files" ? termsOfFiles(db, ids) : termsOfJobs(db, ids));
  // One job may have thousands of results.
  for (const batch of inBatches(await namesOf(db, list, ids))) {
    await nextTurn();
    for (const { id, name } of batch) addNameTerms(terms.get(id) ?? new Set(), name);
  }
  return terms;
}
