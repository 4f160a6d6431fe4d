import { and, eq } from "drizzle-orm";
import type { Receipt } from "../core/records";
import type { ReceiptStore } from "../core/store";
import { type Database, type Db, inserter, prepared, slot } from "./database";
import { receipts } from "./schema";

export const insertReceipt = inserter(receipts);

const receiptNamed = prepared((db) =>
  db
    .select()
    .from(receipts)
    .where(and(eq(receipts.accountId, slot("accountId")), eq(receipts.name, slot("name")))),
);

export function findReceipt(
  db: Db,
  { accountId, name }: Pick<Receipt, "accountId" | "name">,
): Promise<Receipt | undefined> {
  return receiptNamed(db).get({ accountId, name });
}

export function receiptStore(database: Database): ReceiptStore {
  return {
    get: (accountId, name) => findReceipt(database.reader, { accountId, name }),

    keep: (receipt) =>
      database.write(async ({ db }) => {
        const first = await findReceipt(db, receipt);
        if (!first) await insertReceipt(db, receipt);
        return first ?? receipt;
      }),
  };
}
