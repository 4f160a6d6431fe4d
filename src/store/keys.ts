import { eq } from "drizzle-orm";
import type { KeyStore } from "../core/store";
import { addAudit } from "./audit";
import { type Database, type Db, prepared, slot } from "./database";
import { accounts, apiKeys } from "./schema";

const keysWithAccounts = (db: Db) =>
  db.select({ key: apiKeys, account: accounts }).from(apiKeys).innerJoin(accounts, eq(accounts.id, apiKeys.accountId));

const keyWithHash = prepared((db) => keysWithAccounts(db).where(eq(apiKeys.hash, slot("hash"))));

export function keyStore(database: Database): KeyStore {
  const { reader } = database;
  return {
    create: (key, entry) =>
      database.write(async ({ db }) => {
        await db.insert(apiKeys).values(key);
        await addAudit(db, entry);
      }),

    withHash: (hash) => keyWithHash(reader).get({ hash }),
    withPrefix: (prefix) => keysWithAccounts(reader).where(eq(apiKeys.prefix, prefix)).get(),

    list: (accountId) =>
      keysWithAccounts(reader)
        .where(accountId === undefined ? undefined : eq(apiKeys.accountId, accountId))
        .orderBy(apiKeys.id)
        .all(),

    revoke: (id, entry) =>
      database.write(async ({ db }) => {
        await db.update(apiKeys).set({ revokedAt: entry.at }).where(eq(apiKeys.id, id));
        await addAudit(db, entry);
      }),

    markUsed: (id, now) =>
      database.writeLightly(async ({ db }) => {
        await db.update(apiKeys).set({ lastUsedAt: now }).where(eq(apiKeys.id, id));
      }),
  };
}
