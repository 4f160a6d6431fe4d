import { eq } from "drizzle-orm";
import type { KeyStore } from "../core/store";
import { addAudit } from "./audit";
import type { Database, Db } from "./database";
import { equalIfGiven, placeholder, prepared } from "./queries";

function selectKeysWithAccounts(db: Db) {
  const { apiKeys, accounts } = db.tables;
  return db
    .select({ key: apiKeys, account: accounts })
    .from(apiKeys)
    .innerJoin(accounts, eq(accounts.id, apiKeys.accountId));
}

const keyWithHash = prepared((db, { apiKeys }) =>
  selectKeysWithAccounts(db).where(eq(apiKeys.hash, placeholder("hash"))),
);

export function keyStore(database: Database): KeyStore {
  return {
    create: (key, entry) =>
      database.write(async ({ db }) => {
        await db.insert(db.tables.apiKeys).values(key);
        await addAudit(db, entry);
      }),

    withHash: (hash) => database.read(async (db) => (await keyWithHash(db, { hash }))[0]),

    withPrefix: (prefix) =>
      database.read(async (db) => {
        const [found] = await selectKeysWithAccounts(db).where(eq(db.tables.apiKeys.prefix, prefix));
        return found;
      }),

    list: (accountId) =>
      database.read((db) => {
        const { apiKeys } = db.tables;
        return selectKeysWithAccounts(db).where(equalIfGiven(apiKeys.accountId, accountId)).orderBy(apiKeys.id);
      }),

    revoke: (id, entry) =>
      database.write(async ({ db }) => {
        const { apiKeys } = db.tables;
        await db.update(apiKeys).set({ revokedAt: entry.at }).where(eq(apiKeys.id, id));
        await addAudit(db, entry);
      }),

    setLabel: (id, label, entry) =>
      database.write(async ({ db }) => {
        const { apiKeys } = db.tables;
        await db.update(apiKeys).set({ label }).where(eq(apiKeys.id, id));
        await addAudit(db, entry);
      }),

    markUsed: (id, now) =>
      database.writeWithoutFlush(async ({ db }) => {
        const { apiKeys } = db.tables;
        await db.update(apiKeys).set({ lastUsedAt: now }).where(eq(apiKeys.id, id));
      }),
  };
}
