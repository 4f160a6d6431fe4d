import { and, desc, eq, gt } from "drizzle-orm";
import type { StoredFile } from "../core/records";
import type { FileStore, PendingDeletion } from "../core/store";
import { type Database, type Db, insertAll, prepared, slot, type Transaction } from "./database";
import { endJob } from "./ending";
import { jobsHolding } from "./job-files";
import { containsIfGiven, equalIfGiven, pastCursor } from "./pages";
import { discard } from "./pending-deletions";
import { files } from "./schema";
import { addUsage } from "./usage";

const fileWithId = prepared((db) =>
  db
    .select()
    .from(files)
    .where(eq(files.id, slot("id"))),
);

const deleteFile = prepared((db) =>
  db
    .delete(files)
    .where(eq(files.id, slot("id")))
    .returning(),
);

const holdersOfFile = prepared((db) => jobsHolding(db, slot("id")));

const setScanned = prepared((db) =>
  db
    .update(files)
    .set({ scannedWith: slot("signatures") })
    .where(eq(files.id, slot("id"))),
);

export async function addFiles(db: Db, added: StoredFile[]): Promise<void> {
  await insertAll(db, files, added);
  for (const [accountId, own] of Map.groupBy(added, (file) => file.accountId)) {
    await addUsage(db, accountId, { storedBytes: own.reduce((sum, file) => sum + file.sizeBytes, 0) });
  }
}

export function findFile(db: Db, id: string): Promise<StoredFile | undefined> {
  return fileWithId(db).get({ id });
}

export async function dropFile(tx: Transaction, id: string, now: number): Promise<PendingDeletion | undefined> {
  const file = await deleteFile(tx.db).get({ id });
  if (!file) return undefined;
  await addUsage(tx.db, file.accountId, { storedBytes: -file.sizeBytes });
  for (const job of await holdersOfFile(tx.db).all({ id })) {
    await endJob(tx, job.id, { status: "cancelled" }, now);
  }
  return discard(tx.db, file.storageKey, null);
}

export function fileStore(database: Database): FileStore {
  return {
    get: (id) => findFile(database.reader, id),

    list: (filter) =>
      database.reader
        .select()
        .from(files)
        .where(
          and(
            eq(files.accountId, filter.accountId),
            gt(files.expiresAt, filter.now),
            equalIfGiven(files.mime, filter.mime),
            containsIfGiven(files.name, filter.name),
            pastCursor(files.id, filter),
          ),
        )
        .orderBy(desc(files.id))
        .limit(filter.limit)
        .all(),

    markScanned: (id, signatures) =>
      database.writeLightly(async ({ db }) => {
        await setScanned(db).run({ id, signatures });
      }),

    setFacts: (id, facts) =>
      database.writeLightly(async ({ db }) => {
        await db.update(files).set({ facts }).where(eq(files.id, id));
      }),

    remove: (id, now) => database.write((tx) => dropFile(tx, id, now)),
  };
}
