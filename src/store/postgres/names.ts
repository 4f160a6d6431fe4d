import { and, sql } from "drizzle-orm";
import type { Db, NamedList } from "../database";
import { containsIfGiven } from "../queries";

export async function findNamed(db: Db, list: NamedList, text: string, limit: number): Promise<string[] | undefined> {
  // pg_trgm indexes only letters and digits. Without three in a row, it might read its whole index.
  if (!/[\p{L}\p{N}]{3}/u.test(text)) return undefined;
  const { files, jobFiles } = db.tables;
  const ofFiles = db.select({ id: files.id }).from(files).where(containsIfGiven(files.name, text));
  const isInputWithName = and(sql`${jobFiles.role} = 'input'`, containsIfGiven(jobFiles.name, text));
  const ofJobs = db.select({ id: jobFiles.jobId }).from(jobFiles).where(isInputWithName);
  const rows = await (list === "files" ? ofFiles.limit(limit) : ofJobs.limit(limit));
  return rows.map(({ id }) => id);
}
