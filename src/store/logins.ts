import { and, eq, gt } from "drizzle-orm";
import type { LoginStore } from "../core/console-store";
import { addAudit } from "./audit";
import type { Database, Db } from "./database";
import { placeholder, prepared } from "./queries";

const ticketHolder = prepared((db, { tickets, accounts }) => {
  const isValid = and(
    eq(tickets.hash, placeholder("hash")),
    eq(tickets.kind, placeholder("kind")),
    gt(tickets.expiresAt, placeholder("now")),
  );
  return db
    .select({ account: accounts })
    .from(tickets)
    .innerJoin(accounts, eq(accounts.id, tickets.accountId))
    .where(isValid);
});

async function passwordHashOf(db: Db, accountId: string): Promise<string | undefined> {
  const { passwords } = db.tables;
  const [password] = await db.select().from(passwords).where(eq(passwords.accountId, accountId));
  return password?.hash;
}

export function loginStore(database: Database): LoginStore {
  return {
    passwordHash: (accountId) => database.read((db) => passwordHashOf(db, accountId)),

    changePassword: ({ accountId, hash, using, next, entry }) =>
      database.write(async ({ db }) => {
        const { tickets, passwords } = db.tables;
        if (using) {
          const [ticket] = await db.select().from(tickets).where(eq(tickets.hash, using));
          if (!ticket) return false;
        }
        await db.delete(tickets).where(eq(tickets.accountId, accountId));
        await db.delete(passwords).where(eq(passwords.accountId, accountId));
        if (hash) await db.insert(passwords).values({ accountId, hash });
        await db.insert(tickets).values(next);
        await addAudit(db, entry);
        return true;
      }),

    openSession: (session, checkedHash) =>
      database.writeWithoutFlush(async ({ db }) => {
        if ((await passwordHashOf(db, session.accountId)) !== checkedHash) return false;
        await db.insert(db.tables.tickets).values(session);
        return true;
      }),

    addTicket: (ticket, entry) =>
      database.write(async ({ db }) => {
        await db.insert(db.tables.tickets).values(ticket);
        await addAudit(db, entry);
      }),

    exchange: (linkHash, session, entry) =>
      database.write(async ({ db }) => {
        const { tickets } = db.tables;
        const [link] = await db.delete(tickets).where(eq(tickets.hash, linkHash)).returning();
        if (!link) return false;
        await db.insert(tickets).values(session);
        await addAudit(db, entry);
        return true;
      }),

    endSessions: (accountId, entry) =>
      database.write(async ({ db }) => {
        const { tickets } = db.tables;
        await db.delete(tickets).where(eq(tickets.accountId, accountId));
        await addAudit(db, entry);
      }),

    holder: (hash, kind, now) =>
      database.read(async (db) => {
        const [found] = await ticketHolder(db, { hash, kind, now });
        return found?.account;
      }),

    drop: (hash) =>
      database.write(async ({ db }) => {
        const { tickets } = db.tables;
        await db.delete(tickets).where(eq(tickets.hash, hash));
      }),
  };
}
