import type { Log } from "./log";
import type { Storage } from "./storage";
import type { PendingDeletion, Store } from "./store";

/** Removes an object that the store has listed for removal. If that fails it stays listed, for the next sweep. */
export async function deleteObject(
  { store, storage, log }: { store: Store; storage: Storage; log: Log },
  deletion: PendingDeletion | undefined,
): Promise<boolean> {
  if (!deletion) return true;
  try {
    await storage.remove(deletion.storageKey, deletion.uploadToken);
    await store.retention.forget(deletion);
    return true;
  } catch (error) {
    log.warn({ err: error, storage_key: deletion.storageKey }, "Could not remove an object yet");
    return false;
  }
}
