import { eq } from "drizzle-orm";
import { findByName, namesakes } from "../core/account-names";
import type { Account, AuditEntry } from "../core/records";
import type { AccountStore } from "../core/store";
import { addAudit } from "./audit";
import type { Database, Db } from "./database";
import { placeholder, prepared } from "./queries";

export const accountWithId = prepared((db, { accounts }) =>
  db
    .select()
    .from(accounts)
    .where(eq(accounts.id, placeholder("id"))),
);

/** Names are compared in our own code, because SQLite knows the case of ASCII only, and PostgreSQL's varies. */
const allNames = prepared((db, { accounts }) => db.select({ id: accounts.id, name: accounts.name }).from(accounts));

/** False if the name is taken. */
export async function insertAccount(db: Db, account: Account, entry: AuditEntry): Promise<boolean> {
  if (namesakes(await allNames(db, {}), account.name).length > 0) return false;
  await db.insert(db.tables.accounts).values(account);
  await addAudit(db, entry);
  return true;
}

export function accountStore(database: Database): AccountStore {
  return {
    create: (account, entry) => database.write(({ db }) => insertAccount(db, account, entry)),

    get: (id) => database.read(async (db) => (await accountWithId(db, { id }))[0]),

    named: (name) =>
      database.read(async (db) => {
        const { accounts } = db.tables;
        const [exact] = await db.select().from(accounts).where(eq(accounts.name, name));
        if (exact) return exact;
        const found = findByName(await allNames(db, {}), name);
        return found && (await accountWithId(db, { id: found.id }))[0];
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
