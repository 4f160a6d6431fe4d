import { eq, sql } from "drizzle-orm";
import type { Usage } from "../core/store";
import type { Db } from "./database";
import { placeholder, prepared } from "./queries";

// Running totals that would otherwise take a table scan. Their names are stored, so renaming one takes a migration.

export const UNFINISHED_JOBS = "unfinished conversions";

const counterNamed = prepared((db, { counters }) =>
  db
    .select()
    .from(counters)
    .where(eq(counters.name, placeholder("name"))),
);

const raiseCounter = prepared((db, { counters }) =>
  db
    .insert(counters)
    .values({ name: placeholder("name"), value: placeholder("amount") })
    .onConflictDoUpdate({ target: counters.name, set: { value: sql`${counters.value} + excluded.value` } }),
);

export async function readCounter(db: Db, name: string): Promise<number> {
  const [counter] = await counterNamed(db, { name });
  return counter?.value ?? 0;
}

export async function addToCounter(db: Db, name: string, amount: number): Promise<void> {
  await raiseCounter(db, { name, amount });
}

/** An upload counts towards the bytes from the moment it is reserved. */
export async function usageOf(db: Db, accountId: string): Promise<Usage> {
  return {
    openUploads: await readCounter(db, `uploads ${accountId}`),
    storedBytes: await readCounter(db, `bytes ${accountId}`),
  };
}

export async function addUsage(db: Db, accountId: string, change: Partial<Usage>): Promise<void> {
  if (change.openUploads) await addToCounter(db, `uploads ${accountId}`, change.openUploads);
  if (change.storedBytes) await addToCounter(db, `bytes ${accountId}`, change.storedBytes);
}
