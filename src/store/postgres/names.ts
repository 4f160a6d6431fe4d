import { and, type Column, or, type SQL, sql } from "drizzle-orm";
import type { Db, NamedList } from "../database";
import { containsIfGiven, lowerForms } from "../queries";

/** pg_trgm needs three letters or digits in a row, and in some locales only those of ASCII count. */
function mayContain(name: Column, text: string): SQL | undefined {
  if (/[a-z0-9]{3}/i.test(text)) return containsIfGiven(name, text);
  return or(...lowerForms(text).map((form) => sql`search_pairs(lower(${name})) @> search_pairs(${form})`));
}

export async function findNamed(db: Db, list: NamedList, text: string, limit: number): Promise<string[] | undefined> {
  if (text === "") return undefined;
  const { files, jobFiles } = db.tables;
  const ofFiles = db.select({ id: files.id }).from(files).where(mayContain(files.name, text));
  const isInputWithName = and(sql`${jobFiles.role} = 'input'`, mayContain(jobFiles.name, text));
  const ofJobs = db.select({ id: jobFiles.jobId }).from(jobFiles).where(isInputWithName);
  const rows = await (list === "files" ? ofFiles.limit(limit) : ofJobs.limit(limit));
  return rows.map(({ id }) => id);
}
