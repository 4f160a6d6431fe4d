import { and, eq, isNull } from "drizzle-orm";
import type { Warning } from "../core/records";
import type { Failure } from "../core/store";
import { addTo, UNFINISHED } from "./counters";
import { prepared, slot, type Transaction } from "./database";
import { queueWebhooks } from "./deliveries";
import { conversions } from "./schema";

export type Ending =
  | { status: "completed"; outputFileId: string; warnings: Warning[] }
  | { status: "failed"; failure: Failure }
  | { status: "cancelled" };

const endRow = prepared((db) =>
  db
    .update(conversions)
    .set({
      status: slot("status"),
      outputFileId: slot("outputFileId"),
      warnings: slot("warnings"),
      errorCode: slot("errorCode"),
      errorMessage: slot("errorMessage"),
      completedAt: slot("now"),
      secrets: null,
    })
    .where(and(eq(conversions.id, slot("id")), isNull(conversions.completedAt)))
    .returning(),
);

/** Every conversion ends here, and only once. False if it had ended already. */
export async function endConversion(tx: Transaction, id: string, ending: Ending, now: number): Promise<boolean> {
  const ended = await endRow(tx.db).get({
    id,
    now,
    status: ending.status,
    outputFileId: ending.status === "completed" ? ending.outputFileId : null,
    warnings: JSON.stringify(ending.status === "completed" ? ending.warnings : []),
    errorCode: ending.status === "failed" ? ending.failure.code : null,
    errorMessage: ending.status === "failed" ? ending.failure.message : null,
  });
  if (!ended) return false;
  await addTo(tx.db, UNFINISHED, -1);
  await queueWebhooks(tx, ended, now);
  tx.notify("ended", id);
  return true;
}
