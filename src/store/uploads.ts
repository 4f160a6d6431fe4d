import { eq } from "drizzle-orm";
import type { Reservation } from "../core/records";
import type { PendingDeletion, UploadStore } from "../core/store";
import { addAudit } from "./audit";
import { type Database, type Db, inserter, prepared, slot } from "./database";
import { addFiles, findFile } from "./files";
import { discard } from "./pending-deletions";
import { reservations } from "./schema";
import { addUsage, usageOf } from "./usage";

const insertReservation = inserter(reservations);

const withId = eq(reservations.id, slot("id"));
const reservationWithId = prepared((db) => db.select().from(reservations).where(withId));
const deleteReservation = prepared((db) => db.delete(reservations).where(withId).returning());

const updateToken = prepared((db) =>
  db
    .update(reservations)
    .set({ uploadToken: slot("uploadToken") })
    .where(withId),
);

async function takeReservation(db: Db, id: string): Promise<Reservation | undefined> {
  const reservation = await deleteReservation(db).get({ id });
  if (reservation) await addUsage(db, reservation.accountId, { openUploads: -1, storedBytes: -reservation.sizeBytes });
  return reservation;
}

export async function dropReservation(db: Db, id: string): Promise<PendingDeletion | undefined> {
  const reservation = await takeReservation(db, id);
  return reservation && discard(db, reservation.storageKey, reservation.uploadToken || null);
}

export function uploadStore(database: Database): UploadStore {
  return {
    reserve: (reservation, limits) =>
      database.writeLightly(async ({ db }) => {
        const { accountId, sizeBytes } = reservation;
        const used = await usageOf(db, accountId);
        if (limits && used.openUploads >= limits.openUploads) return "openUploads";
        if (limits?.storedBytes && used.storedBytes + sizeBytes > limits.storedBytes) return "storedBytes";
        await insertReservation(db, reservation);
        await addUsage(db, accountId, { openUploads: 1, storedBytes: sizeBytes });
        return undefined;
      }),

    setToken: (id, uploadToken) =>
      database.writeLightly(async ({ db }) => {
        await updateToken(db).run({ id, uploadToken });
      }),

    get: (id) => reservationWithId(database.reader).get({ id }),

    keepUntil: (id, expiresAt) =>
      database.writeLightly(async ({ db }) => {
        await db.update(reservations).set({ expiresAt }).where(eq(reservations.id, id));
      }),

    accept: (file) =>
      database.write(async ({ db }) => {
        if (!(await takeReservation(db, file.id))) return findFile(db, file.id);
        await addFiles(db, [file]);
        return file;
      }),

    reject: (id, entry) =>
      database.write(async ({ db }) => {
        const dropped = await dropReservation(db, id);
        if (dropped) await addAudit(db, entry);
        return dropped;
      }),
  };
}
