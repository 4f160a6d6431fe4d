import type { Discard } from "../core/store";
import { type Db, inserter } from "./database";
import { discards } from "./schema";

export const insertDiscard = inserter(discards);

/** Records, in the transaction that drops its owner, that an object is to go. */
export async function discard(db: Db, storageKey: string, uploadToken: string | null): Promise<Discard> {
  await insertDiscard(db, { storageKey, uploadToken, removeAt: 0 });
  return { storageKey, uploadToken };
}
