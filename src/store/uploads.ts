import { eq } from "drizzle-orm";
import type { Discard, UploadStore } from "../core/store";
import { addAudit } from "./audit";
import { type Database, type Db, inserter, prepared, slot } from "./database";
import { discard } from "./discards";
import { addFile, findFile } from "./files";
import { reservations } from "./schema";

const insertReservation = inserter(reservations);

const withId = eq(reservations.id, slot("id"));
const reservationWithId = prepared((db) => db.select().from(reservations).where(withId));
const deleteReservation = prepared((db) => db.delete(reservations).where(withId).returning());

export async function dropReservation(db: Db, id: string): Promise<Discard | undefined> {
  const reservation = await deleteReservation(db).get({ id });
  return reservation && discard(db, reservation.storageKey, reservation.uploadToken);
}

export function uploadStore(database: Database): UploadStore {
  return {
    reserve: (reservation) => database.writeLightly(({ db }) => insertReservation(db, reservation)),

    get: (id) => reservationWithId(database.reader).get({ id }),

    keepUntil: (id, expiresAt) =>
      database.writeLightly(async ({ db }) => {
        await db.update(reservations).set({ expiresAt }).where(eq(reservations.id, id));
      }),

    accept: (file) =>
      database.write(async ({ db }) => {
        if (!(await deleteReservation(db).get({ id: file.id }))) return findFile(db, file.id);
        await addFile(db, file);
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
