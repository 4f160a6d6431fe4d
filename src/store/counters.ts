import { eq, sql } from "drizzle-orm";
import { type Db, prepared, slot } from "./database";
import { counters } from "./schema";

export const UNFINISHED = "unfinished conversions";

const counterNamed = prepared((db) =>
  db
    .select()
    .from(counters)
    .where(eq(counters.name, slot("name"))),
);

const addToCounter = prepared((db) =>
  db
    .insert(counters)
    .values({ name: slot("name"), value: slot("amount") })
    .onConflictDoUpdate({ target: counters.name, set: { value: sql`${counters.value} + excluded.value` } }),
);

export async function readCounter(db: Db, name: string): Promise<number> {
  return (await counterNamed(db).get({ name }))?.value ?? 0;
}

export async function addTo(db: Db, name: string, amount: number): Promise<void> {
  await addToCounter(db).run({ name, amount });
}
