import type { PendingDeletion } from "../core/store";
import { type Db, inserter } from "./database";
import { pendingDeletions } from "./schema";

export const insertPendingDeletion = inserter(pendingDeletions);

/** Records, in the transaction that drops its owner, that an object is to go. */
export async function discard(db: Db, storageKey: string, uploadToken: string | null): Promise<PendingDeletion> {
  await insertPendingDeletion(db, { storageKey, uploadToken, removeAt: 0 });
  return { storageKey, uploadToken };
}
