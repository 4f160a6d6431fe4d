import { and, desc, eq, gt, isNull } from "drizzle-orm";
import type { StoredFile } from "../core/records";
import type { Discard, FileStore } from "../core/store";
import { type Database, type Db, inserter, prepared, slot, type Transaction } from "./database";
import { discard } from "./discards";
import { endConversion } from "./ending";
import { containsIfGiven, equalIfGiven, pastCursor } from "./pages";
import { conversions, files } from "./schema";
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

const unfinishedFrom = prepared((db) =>
  db
    .select({ id: conversions.id })
    .from(conversions)
    .where(and(eq(conversions.inputFileId, slot("id")), isNull(conversions.completedAt))),
);

const setScanned = prepared((db) =>
  db
    .update(files)
    .set({ scannedWith: slot("signatures") })
    .where(eq(files.id, slot("id"))),
);

const insertFile = inserter(files);

export async function addFile(db: Db, file: StoredFile): Promise<void> {
  await insertFile(db, file);
  await addUsage(db, file.accountId, { storedBytes: file.sizeBytes });
}

export function findFile(db: Db, id: string): Promise<StoredFile | undefined> {
  return fileWithId(db).get({ id });
}

export async function dropFile(tx: Transaction, id: string, now: number): Promise<Discard | undefined> {
  const file = await deleteFile(tx.db).get({ id });
  if (!file) return undefined;
  await addUsage(tx.db, file.accountId, { storedBytes: -file.sizeBytes });
  for (const conversion of await unfinishedFrom(tx.db).all({ id })) {
    await endConversion(tx, conversion.id, { status: "cancelled" }, now);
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

    remove: (id, now) => database.write((tx) => dropFile(tx, id, now)),
  };
}
