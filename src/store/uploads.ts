import { eq } from "drizzle-orm";
import type { Reservation } from "../core/records";
import type { PendingDeletion, UploadStore } from "../core/store";
import { addAudit } from "./audit";
import { addUsage, usageOf } from "./counters";
import type { Database, Db } from "./database";
import { addFiles, findFile } from "./files";
import { addPendingDeletion } from "./pending-deletions";
import { inserter, placeholder, prepared } from "./queries";

const insertReservations = inserter("reservations");

const reservationWithId = prepared((db, { reservations }) =>
  db
    .select()
    .from(reservations)
    .where(eq(reservations.id, placeholder("id"))),
);

const deleteReservation = prepared((db, { reservations }) =>
  db
    .delete(reservations)
    .where(eq(reservations.id, placeholder("id")))
    .returning(),
);

const updateToken = prepared((db, { reservations }) =>
  db
    .update(reservations)
    .set({ uploadToken: placeholder("uploadToken") })
    .where(eq(reservations.id, placeholder("id"))),
);

async function takeReservation(db: Db, id: string): Promise<Reservation | undefined> {
  const [reservation] = await deleteReservation(db, { id });
  if (reservation) await addUsage(db, reservation.accountId, { openUploads: -1, storedBytes: -reservation.sizeBytes });
  return reservation;
}

export async function dropReservation(db: Db, id: string): Promise<PendingDeletion | undefined> {
  const reservation = await takeReservation(db, id);
  if (!reservation) return undefined;
  return addPendingDeletion(db, { storageKey: reservation.storageKey, uploadToken: reservation.uploadToken || null });
}

export function uploadStore(database: Database): UploadStore {
  return {
    reserve: (reservation, limits) =>
      database.writeWithoutFlush(async ({ db }) => {
        const { accountId, sizeBytes } = reservation;
        const used = await usageOf(db, accountId);
        if (limits && used.openUploads >= limits.openUploads) return "openUploads";
        if (limits?.storedBytes && used.storedBytes + sizeBytes > limits.storedBytes) return "storedBytes";
        await insertReservations(db, [reservation]);
        await addUsage(db, accountId, { openUploads: 1, storedBytes: sizeBytes });
        return undefined;
      }),

    usage: (accountId) => database.read((db) => usageOf(db, accountId)),

    setToken: (id, uploadToken) =>
      database.writeWithoutFlush(async ({ db }) => {
        await updateToken(db, { id, uploadToken });
      }),

    get: (id) => database.read(async (db) => (await reservationWithId(db, { id }))[0]),

    keepUntil: (id, expiresAt) =>
      database.writeWithoutFlush(async ({ db }) => {
        const { reservations } = db.tables;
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
