import { eq } from "drizzle-orm";
import type { AccountStore } from "../core/store";
import { addAudit } from "./audit";
import { type Database, prepared, slot } from "./database";
import { accounts, tickets } from "./schema";

const accountWithId = prepared((db) =>
  db
    .select()
    .from(accounts)
    .where(eq(accounts.id, slot("id"))),
);

export function accountStore(database: Database): AccountStore {
  const { reader } = database;
  return {
    create: (account, entry) =>
      database.write(async ({ db }) => {
        const created = await db.insert(accounts).values(account).onConflictDoNothing().returning().get();
        if (created) await addAudit(db, entry);
        return created !== undefined;
      }),

    get: (id) => accountWithId(reader).get({ id }),
    named: (name) => reader.select().from(accounts).where(eq(accounts.name, name)).get(),
    list: () => reader.select().from(accounts).orderBy(accounts.name).all(),

    update: (id, change, entry) =>
      database.write(async ({ db }) => {
        await db.update(accounts).set(change).where(eq(accounts.id, id));
        if (change.disabled) await db.delete(tickets).where(eq(tickets.accountId, id));
        await addAudit(db, entry);
      }),
  };
}
