import { and, eq, isNull } from "drizzle-orm";
import type { Warning } from "../core/records";
import type { Failure } from "../core/store";
import { addTo, UNFINISHED } from "./counters";
import { prepared, slot, type Transaction } from "./database";
import { queueWebhooks } from "./deliveries";
import { jobs } from "./schema";

export type Ending =
  { status: "completed"; warnings: Warning[] } | { status: "failed"; failure: Failure } | { status: "cancelled" };

const endRow = prepared((db) =>
  db
    .update(jobs)
    .set({
      status: slot("status"),
      errorCode: slot("errorCode"),
      errorMessage: slot("errorMessage"),
      completedAt: slot("now"),
      secrets: null,
    })
    .where(and(eq(jobs.id, slot("id")), isNull(jobs.completedAt)))
    .returning(),
);

/** Every job ends here, and only once. False if it had ended already. */
export async function endJob(tx: Transaction, id: string, ending: Ending, now: number): Promise<boolean> {
  const ended = await endRow(tx.db).get({
    id,
    now,
    status: ending.status,
    errorCode: ending.status === "failed" ? ending.failure.code : null,
    errorMessage: ending.status === "failed" ? ending.failure.message : null,
  });
  if (!ended) return false;
  if (ending.status === "completed" && ending.warnings.length > 0) {
    ended.warnings = [...ended.warnings, ...ending.warnings];
    await tx.db.update(jobs).set({ warnings: ended.warnings }).where(eq(jobs.id, id));
  }
  await addTo(tx.db, UNFINISHED, -1);
  await queueWebhooks(tx, ended, now);
  tx.notify("ended", id);
  return true;
}
