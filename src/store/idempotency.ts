import { and, eq } from "drizzle-orm";
import type { IdempotencyRecord } from "../core/records";
import type { IdempotencyStore } from "../core/store";
import { type Database, type Db, inserter, prepared, slot } from "./database";
import { idempotencyRecords } from "./schema";

export const insertIdempotencyRecord = inserter(idempotencyRecords);

const receiptNamed = prepared((db) =>
  db
    .select()
    .from(idempotencyRecords)
    .where(and(eq(idempotencyRecords.accountId, slot("accountId")), eq(idempotencyRecords.name, slot("name")))),
);

export function findIdempotencyRecord(
  db: Db,
  { accountId, name }: Pick<IdempotencyRecord, "accountId" | "name">,
): Promise<IdempotencyRecord | undefined> {
  return receiptNamed(db).get({ accountId, name });
}

export function idempotencyStore(database: Database): IdempotencyStore {
  return {
    get: (accountId, name) => findIdempotencyRecord(database.reader, { accountId, name }),

    keep: (receipt) =>
      database.write(async ({ db }) => {
        const first = await findIdempotencyRecord(db, receipt);
        if (!first) await insertIdempotencyRecord(db, receipt);
        return first ?? receipt;
      }),
  };
}
