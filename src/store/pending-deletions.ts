import { and, eq, gt, inArray, type SQL } from "drizzle-orm";
import type { Attempt, PendingDeletion } from "../core/store";
import { DAY_MS } from "../core/units";
import type { Db, Tables } from "./database";
import { inBatches, inserter, placeholder, prepared } from "./queries";

// An object is listed here for as long as no file owns it, so the sweep finds every stray without listing the bucket.

/** Longer than any write to storage takes. */
const STAGING_MS = DAY_MS;

const insertDeletions = inserter("pendingDeletions");

/** Records, in the transaction that drops its owner, that an object is to go. */
export async function addPendingDeletion(db: Db, deletion: PendingDeletion): Promise<PendingDeletion> {
  await insertDeletions(db, [{ ...deletion, removeAt: 0, jobId: null, claim: null }]);
  return deletion;
}

/** Lists outputs before they are written, so that they are deleted later unless their job completes. */
export function stageObjects(db: Db, storageKeys: string[], now: number, writer?: Attempt): Promise<void> {
  const staging = { removeAt: now + STAGING_MS, jobId: writer?.id ?? null, claim: writer?.claim ?? null };
  const rows = storageKeys.map((storageKey) => ({ storageKey, uploadToken: null, ...staging }));
  return insertDeletions(db, rows);
}

function deleteStaged(db: Db, { pendingDeletions }: Tables, hasKey: SQL, now: number | SQL) {
  return db
    .delete(pendingDeletions)
    .where(and(hasKey, gt(pendingDeletions.removeAt, now)))
    .returning({ storageKey: pendingDeletions.storageKey });
}

const deleteOneStaged = prepared((db, tables) =>
  deleteStaged(db, tables, eq(tables.pendingDeletions.storageKey, placeholder("storageKey")), placeholder("now")),
);

/** Takes staged objects off the list. Throws if one is already due, because the sweep may have deleted it. */
export async function adoptStagedObjects(db: Db, storageKeys: string[], now: number): Promise<void> {
  const { pendingDeletions } = db.tables;
  for (const batch of inBatches(storageKeys)) {
    const adopted =
      batch.length === 1
        ? await deleteOneStaged(db, { storageKey: batch[0], now })
        : await deleteStaged(db, db.tables, inArray(pendingDeletions.storageKey, batch), now);
    if (adopted.length < batch.length) throw new Error("An output was given up for lost before the job was complete.");
  }
}
