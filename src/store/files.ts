import { and, eq, gt, inArray } from "drizzle-orm";
import type { StoredFile } from "../core/records";
import type { FileStore, PendingDeletion } from "../core/store";
import { addUsage } from "./counters";
import type { Database, Db, Transaction } from "./database";
import { endJob } from "./ending";
import { jobsHolding } from "./job-files";
import { searchByName } from "./names/search";
import { findRows, type Key, newestWith } from "./paging";
import { addPendingDeletion } from "./pending-deletions";
import { equalIfGiven, inBatches, inserter, placeholder, prepared } from "./queries";

const insertFiles = inserter("files");

const fileWithId = prepared((db, { files }) =>
  db
    .select()
    .from(files)
    .where(eq(files.id, placeholder("id"))),
);

const deleteFile = prepared((db, { files }) =>
  db
    .delete(files)
    .where(eq(files.id, placeholder("id")))
    .returning(),
);

const jobsHoldingFile = prepared((db) => jobsHolding(db, placeholder("id")));

const setScanned = prepared((db, { files }) =>
  db
    .update(files)
    .set({ scannedWith: placeholder("signatures") })
    .where(eq(files.id, placeholder("id"))),
);

export async function addFiles(db: Db, added: StoredFile[]): Promise<void> {
  await insertFiles(db, added);
  for (const [accountId, own] of Map.groupBy(added, (file) => file.accountId)) {
    await addUsage(db, accountId, { storedBytes: own.reduce((sum, file) => sum + file.sizeBytes, 0) });
  }
}

export async function findFile(db: Db, id: string): Promise<StoredFile | undefined> {
  const [file] = await fileWithId(db, { id });
  return file;
}

/** Also cancels the jobs that still need the file. */
export async function dropFile(tx: Transaction, id: string, now: number): Promise<PendingDeletion | undefined> {
  const [file] = await deleteFile(tx.db, { id });
  if (!file) return undefined;
  await addUsage(tx.db, file.accountId, { storedBytes: -file.sizeBytes });
  for (const job of await jobsHoldingFile(tx.db, { id })) await endJob(tx, job.id, { status: "cancelled" }, now);
  return addPendingDeletion(tx.db, { storageKey: file.storageKey, uploadToken: null });
}

export function fileStore(database: Database): FileStore {
  return {
    get: (id) => database.read((db) => findFile(db, id)),

    getMany: (ids) =>
      database.read(async (db) => {
        const { files } = db.tables;
        const found: StoredFile[] = [];
        for (const batch of inBatches(ids))
          found.push(...(await db.select().from(files).where(inArray(files.id, batch))));
        return found;
      }),

    list: (filter) =>
      database.read(async (db) => {
        const { files } = db.tables;
        const matches = and(
          eq(files.accountId, filter.accountId),
          gt(files.expiresAt, filter.now),
          equalIfGiven(files.mime, filter.mime),
        );
        const owner: Key = [files.accountId, filter.accountId];
        const candidates = newestWith(
          files.id,
          filter.mime === undefined ? [owner] : [owner, [files.mime, filter.mime]],
        );
        const byName = searchByName(db, { list: "files", accountId: filter.accountId }, filter.name, {
          mime: filter.mime,
        });
        return findRows(db, files, { id: files.id, candidates, matches, ...byName }, filter);
      }),

    markScanned: (id, signatures) =>
      database.writeWithoutFlush(async ({ db }) => {
        await setScanned(db, { id, signatures });
      }),

    setFacts: (id, facts) =>
      database.writeWithoutFlush(async ({ db }) => {
        const { files } = db.tables;
        await db.update(files).set({ facts }).where(eq(files.id, id));
      }),

    keepUntil: (ids, expiresAt) =>
      database.writeWithoutFlush(async ({ db }) => {
        const { files, reservations } = db.tables;
        for (const batch of inBatches(ids)) {
          await db.update(reservations).set({ expiresAt }).where(inArray(reservations.id, batch));
          await db.update(files).set({ expiresAt }).where(inArray(files.id, batch));
        }
      }),

    remove: (id, now) => database.write((tx) => dropFile(tx, id, now)),

    removeUnlessNeeded: (id, now) =>
      database.write(async (tx) => {
        const holders = await jobsHoldingFile(tx.db, { id });
        return holders.length > 0 ? "needed" : dropFile(tx, id, now);
      }),
  };
}
