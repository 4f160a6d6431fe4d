import type { Usage } from "../core/store";
import { addTo, readCounter } from "./counters";
import type { Db } from "./database";

/** An upload counts towards the bytes from the moment it is reserved. */
export async function usageOf(db: Db, accountId: string): Promise<Usage> {
  return {
    openUploads: await readCounter(db, `uploads ${accountId}`),
    storedBytes: await readCounter(db, `bytes ${accountId}`),
  };
}

export async function addUsage(db: Db, accountId: string, change: Partial<Usage>): Promise<void> {
  if (change.openUploads) await addTo(db, `uploads ${accountId}`, change.openUploads);
  if (change.storedBytes) await addTo(db, `bytes ${accountId}`, change.storedBytes);
}
