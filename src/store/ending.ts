import { and, eq, isNull } from "drizzle-orm";
import type { Warning } from "../core/records";
import type { Failure } from "../core/store";
import { addToCounter, UNFINISHED_JOBS } from "./counters";
import type { Transaction } from "./database";
import { countEnding } from "./ending-counts";
import { placeholder, prepared } from "./queries";
import { queueWebhooks } from "./queue-webhooks";
import { leaveShare } from "./shares";

export type Ending =
  { status: "completed"; warnings: Warning[] } | { status: "failed"; failure: Failure } | { status: "cancelled" };

const endRow = prepared((db, { jobs }) =>
  db
    .update(jobs)
    .set({
      status: placeholder("status"),
      errorCode: placeholder("errorCode"),
      errorMessage: placeholder("errorMessage"),
      completedAt: placeholder("now"),
      secrets: null,
    })
    .where(and(eq(jobs.id, placeholder("id")), isNull(jobs.completedAt)))
    .returning(),
);

/** Every job ends here, and only once. Returns false if it had ended already. */
export async function endJob(tx: Transaction, id: string, ending: Ending, now: number): Promise<boolean> {
  const [ended] = await endRow(tx.db, {
    id,
    now,
    status: ending.status,
    errorCode: ending.status === "failed" ? ending.failure.code : null,
    errorMessage: ending.status === "failed" ? ending.failure.message : null,
  });
  if (!ended) return false;
  if (ending.status === "completed" && ending.warnings.length > 0) {
    const { jobs } = tx.db.tables;
    ended.warnings = [...ended.warnings, ...ending.warnings];
    await tx.db.update(jobs).set({ warnings: ended.warnings }).where(eq(jobs.id, id));
  }
  await addToCounter(tx.db, UNFINISHED_JOBS, -1);
  await leaveShare(tx.db, ended);
  await countEnding(tx.db, ended);
  await queueWebhooks(tx, ended, now);
  tx.notify("ended", id);
  return true;
}
