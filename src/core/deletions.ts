import type { Log } from "./log";
import type { Storage } from "./storage";
import type { PendingDeletion, Store } from "./store";

/** Removes an object that the store has listed for removal. If that fails it stays listed, for the next sweep. */
export async function deleteObject(
  { store, storage, log }: { store: Store; storage: Storage; log: Log },
  discard: PendingDeletion | undefined,
): Promise<boolean> {
  if (!discard) return true;
  try {
    await storage.remove(discard.storageKey, discard.uploadToken);
    await store.retention.forget(discard);
    return true;
  } catch (error) {
    log.warn({ err: error, storage_key: discard.storageKey }, "Could not remove an object yet");
    return false;
  }
}
