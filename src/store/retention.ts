import { and, eq, gte, inArray, isNull, lte, notExists } from "drizzle-orm";
import type { RetentionStore } from "../core/store";
import { DAY_MS } from "../core/units";
import { type Database, prepared, slot } from "./database";
import { dropFile } from "./files";
import { conversions, deliveries, discards, files, rateBuckets, receipts, reservations, tickets } from "./schema";
import { dropReservation } from "./uploads";

/** Small enough that requests never wait long for the write lock. */
const BATCH = 200;

const expiredUploads = prepared((db) =>
  db
    .select({ id: reservations.id })
    .from(reservations)
    .where(lte(reservations.expiresAt, slot("now")))
    .limit(BATCH),
);

const expiredFiles = prepared((db) => {
  const holders = db
    .select({ id: conversions.id })
    .from(conversions)
    .where(and(eq(conversions.inputFileId, files.id), isNull(conversions.completedAt)));
  return db
    .select({ id: files.id })
    .from(files)
    .where(and(lte(files.expiresAt, slot("now")), notExists(holders)))
    .limit(BATCH);
});

const deleteOldRecords = prepared((db) => {
  const old = db
    .select({ id: conversions.id })
    .from(conversions)
    .where(lte(conversions.completedAt, slot("before")))
    .limit(BATCH);
  return db.delete(conversions).where(inArray(conversions.id, old)).returning({ id: conversions.id });
});

const dueDiscards = prepared((db) =>
  db
    .select()
    .from(discards)
    .where(lte(discards.removeAt, slot("now")))
    .limit(BATCH),
);

const deleteDiscard = prepared((db) => db.delete(discards).where(eq(discards.storageKey, slot("storageKey"))));

export function retentionStore(database: Database): RetentionStore {
  return {
    expire: (now, before) =>
      database.write(async (tx) => {
        const uploads = await expiredUploads(tx.db).all({ now });
        for (const { id } of uploads) await dropReservation(tx.db, id);
        const expired = await expiredFiles(tx.db).all({ now });
        for (const { id } of expired) await dropFile(tx, id, now);
        const records = await deleteOldRecords(tx.db).all({ before });
        await tx.db.delete(tickets).where(lte(tickets.expiresAt, now));
        await tx.db.delete(rateBuckets).where(and(lte(rateBuckets.at, now - DAY_MS), gte(rateBuckets.tokens, 0)));
        await tx.db.delete(receipts).where(lte(receipts.expiresAt, now));
        await tx.db.delete(deliveries).where(and(lte(deliveries.createdAt, before), isNull(deliveries.nextAt)));
        return uploads.length + expired.length + records.length;
      }),

    dueDiscards: (now) => dueDiscards(database.reader).all({ now }),

    postpone: ({ storageKey }, removeAt) =>
      database.writeLightly(async ({ db }) => {
        await db.update(discards).set({ removeAt }).where(eq(discards.storageKey, storageKey));
      }),

    forget: ({ storageKey }) =>
      database.writeLightly(async ({ db }) => {
        await deleteDiscard(db).run({ storageKey });
      }),
  };
}
