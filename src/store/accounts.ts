import { eq } from "drizzle-orm";
import type { AccountStore } from "../core/store";
import { addAudit } from "./audit";
import type { Database } from "./database";
import { placeholder, prepared } from "./queries";

export const accountWithId = prepared((db, { accounts }) =>
  db
    .select()
    .from(accounts)
    .where(eq(accounts.id, placeholder("id"))),
);

export function accountStore(database: Database): AccountStore {
  return {
    create: (account, entry) =>
      database.write(async ({ db }) => {
        const [created] = await db.insert(db.tables.accounts).values(account).onConflictDoNothing().returning();
        if (created) await addAudit(db, entry);
        return created !== undefined;
      }),

    get: (id) => database.read(async (db) => (await accountWithId(db, { id }))[0]),

    named: (name) =>
      database.read(async (db) => {
        const { accounts } = db.tables;
        const [account] = await db.select().from(accounts).where(eq(accounts.name, name));
        return account;
      }),

    list: () => database.read((db) => db.select().from(db.tables.accounts).orderBy(db.tables.accounts.name)),

    update: (id, change, entry) =>
      database.write(async ({ db }) => {
        const { accounts, tickets } = db.tables;
        await db.update(accounts).set(change).where(eq(accounts.id, id));
        if (change.disabled) await db.delete(tickets).where(eq(tickets.accountId, id));
        await addAudit(db, entry);
      }),
  };
}
