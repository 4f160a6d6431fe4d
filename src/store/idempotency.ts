import { and, eq } from "drizzle-orm";
import type { IdempotencyRecord } from "../core/records";
import type { IdempotencyStore } from "../core/store";
import type { Database, Db } from "./database";
import { inserter, placeholder, prepared } from "./queries";

type Key = Pick<IdempotencyRecord, "accountId" | "name">;

export const insertIdempotencyRecords = inserter("idempotencyRecords");

const recordWithKey = prepared((db, { idempotencyRecords: records }) =>
  db
    .select()
    .from(records)
    .where(and(eq(records.accountId, placeholder("accountId")), eq(records.name, placeholder("name")))),
);

export async function findIdempotencyRecord(db: Db, { accountId, name }: Key): Promise<IdempotencyRecord | undefined> {
  const [record] = await recordWithKey(db, { accountId, name });
  return record;
}

export function idempotencyStore(database: Database): IdempotencyStore {
  return {
    get: (accountId, name) => database.read((db) => findIdempotencyRecord(db, { accountId, name })),

    keep: (record) =>
      database.write(async ({ db }) => {
        const first = await findIdempotencyRecord(db, record);
        if (!first) await insertIdempotencyRecords(db, [record]);
        return first ?? record;
      }),
  };
}
