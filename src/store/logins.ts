import { and, eq, gt } from "drizzle-orm";
import type { LoginStore } from "../core/console-store";
import { addAudit } from "./audit";
import { type Database, type Db, prepared, slot } from "./database";
import { accounts, passwords, tickets } from "./schema";

const ticketHolder = prepared((db) =>
  db
    .select({ account: accounts })
    .from(tickets)
    .innerJoin(accounts, eq(accounts.id, tickets.accountId))
    .where(and(eq(tickets.hash, slot("hash")), eq(tickets.kind, slot("kind")), gt(tickets.expiresAt, slot("now")))),
);

async function hashOf(db: Db, accountId: string): Promise<string | undefined> {
  return (await db.select().from(passwords).where(eq(passwords.accountId, accountId)).get())?.hash;
}

export function loginStore(database: Database): LoginStore {
  return {
    passwordHash: (accountId) => hashOf(database.reader, accountId),

    changePassword: ({ accountId, hash, using, next, entry }) =>
      database.write(async ({ db }) => {
        if (using && !(await db.select().from(tickets).where(eq(tickets.hash, using)).get())) return false;
        await db.delete(tickets).where(eq(tickets.accountId, accountId));
        await db.delete(passwords).where(eq(passwords.accountId, accountId));
        if (hash) await db.insert(passwords).values({ accountId, hash });
        await db.insert(tickets).values(next);
        await addAudit(db, entry);
        return true;
      }),

    openSession: (session, checkedHash) =>
      database.writeLightly(async ({ db }) => {
        if ((await hashOf(db, session.accountId)) !== checkedHash) return false;
        await db.insert(tickets).values(session);
        return true;
      }),

    holder: async (hash, kind, now) => (await ticketHolder(database.reader).get({ hash, kind, now }))?.account,

    drop: (hash) => database.write(async ({ db }) => void (await db.delete(tickets).where(eq(tickets.hash, hash)))),
  };
}
