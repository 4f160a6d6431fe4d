import { and, eq } from "drizzle-orm";
import type { Identity, IdentityStore } from "../core/identity";
import type { Account } from "../core/records";
import { insertAccount } from "./accounts";
import { addAudit } from "./audit";
import type { Database, Db } from "./database";

async function accountOf(db: Db, { issuer, subject }: Identity): Promise<Account | undefined> {
  const { accounts, identities } = db.tables;
  const [found] = await db
    .select({ account: accounts })
    .from(identities)
    .innerJoin(accounts, eq(accounts.id, identities.accountId))
    .where(and(eq(identities.issuer, issuer), eq(identities.subject, subject)));
  return found?.account;
}

async function detach(db: Db, accountId: string): Promise<void> {
  const { identities, tickets } = db.tables;
  await db.delete(identities).where(eq(identities.accountId, accountId));
  await db.delete(tickets).where(eq(tickets.accountId, accountId));
}

export function identityStore(database: Database): IdentityStore {
  return {
    accountOf: (identity) => database.read((db) => accountOf(db, identity)),

    ofAccount: (accountId) =>
      database.read(async (db) => {
        const { identities } = db.tables;
        const [identity] = await db
          .select({ issuer: identities.issuer, subject: identities.subject })
          .from(identities)
          .where(eq(identities.accountId, accountId));
        return identity;
      }),

    createAccount: (identity, account, entry) =>
      database.write(async ({ db }) => {
        if (await accountOf(db, identity)) return false;
        if (!(await insertAccount(db, account, entry))) return false;
        await db.insert(db.tables.identities).values({ ...identity, accountId: account.id });
        return true;
      }),

    link: (identity, accountId, entry) =>
      database.write(async ({ db }) => {
        const { identities, passwords } = db.tables;
        const former = await accountOf(db, identity);
        if (former) await detach(db, former.id);
        await detach(db, accountId);
        await db.delete(passwords).where(eq(passwords.accountId, accountId));
        await db.insert(identities).values({ ...identity, accountId });
        await addAudit(db, entry);
      }),

    unlink: (accountId, entry) =>
      database.write(async ({ db }) => {
        await detach(db, accountId);
        await addAudit(db, entry);
      }),
  };
}
