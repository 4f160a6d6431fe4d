import { and, eq, gt, sql } from "drizzle-orm";
import type { Conversion } from "../core/records";
import { crashBackoffMs, MAX_ATTEMPTS } from "../core/retries";
import type { Attempt, JobStore, Release } from "../core/store";
import { DAY_MS } from "../core/units";
import { addAudit } from "./audit";
import { type Database, prepared, slot, type Transaction } from "./database";
import { insertDiscard } from "./discards";
import { endConversion } from "./ending";
import { addFile, dropFile } from "./files";
import { conversions, discards } from "./schema";

/** Longer than any write to storage takes. */
const STAGING_MS = DAY_MS;

export const isRunning = sql`${conversions.status} in ('scanning', 'processing')`;

/** What a claim changes. */
export const CLAIMED = {
  status: "processing" as const,
  attempts: sql`${conversions.attempts} + 1`,
  claim: sql`${conversions.claim} + 1`,
  startedAt: slot("now"),
};

const isCurrent = and(eq(conversions.id, slot("id")), eq(conversions.claim, slot("claim")), isRunning);

const currentAttempt = prepared((db) => db.select({ id: conversions.id }).from(conversions).where(isCurrent));

const reportRow = prepared((db) =>
  db
    .update(conversions)
    .set({ status: slot("status"), progress: slot("progress") })
    .where(isCurrent)
    .returning({ id: conversions.id }),
);

const releaseRow = prepared((db) =>
  db
    .update(conversions)
    .set({
      status: "queued",
      progress: 0,
      runAt: slot("runAt"),
      outageSince: slot("outageSince"),
      attempts: sql`${conversions.attempts} - ${slot("refund")}`,
    })
    .where(isCurrent)
    .returning(),
);

const adoptStaged = prepared((db) =>
  db
    .delete(discards)
    .where(and(eq(discards.storageKey, slot("storageKey")), gt(discards.removeAt, slot("now"))))
    .returning({ storageKey: discards.storageKey }),
);

async function release(tx: Transaction, { id, claim }: Attempt, again: Release): Promise<boolean> {
  const { runAt, outageSince, counts } = again;
  const released = await releaseRow(tx.db).get({ id, claim, runAt, outageSince, refund: counts ? 0 : 1 });
  if (released) tx.dispatch(released);
  return released !== undefined;
}

/** For a job whose worker died with it. */
export async function settleCrashed(tx: Transaction, job: Conversion, now: number): Promise<void> {
  if (job.attempts < MAX_ATTEMPTS) {
    await release(tx, job, { runAt: now + crashBackoffMs(job.attempts), counts: true, outageSince: null });
    return;
  }
  const message = `The server stopped unexpectedly during the last of ${MAX_ATTEMPTS} attempts.`;
  await endConversion(tx, job.id, { status: "failed", failure: { code: "engine_failed", message } }, now);
}

export function jobStore(database: Database): JobStore {
  return {
    report: ({ id, claim }, status, progress) =>
      database.writeLightly(async ({ db }) => (await reportRow(db).get({ id, claim, status, progress })) !== undefined),

    stage: (storageKey, now) =>
      database.writeLightly(({ db }) =>
        insertDiscard(db, { storageKey, uploadToken: null, removeAt: now + STAGING_MS }),
      ),

    complete: ({ id, claim }, output, warnings) =>
      database.write(async (tx) => {
        const now = output.createdAt;
        if (!(await currentAttempt(tx.db).get({ id, claim }))) return false;
        if (!(await adoptStaged(tx.db).get({ storageKey: output.storageKey, now }))) {
          throw new Error("The output was given up for lost before it was complete.");
        }
        await addFile(tx.db, output);
        return endConversion(tx, id, { status: "completed", outputFileId: output.id, warnings }, now);
      }),

    fail: ({ id, claim }, failure, now) =>
      database.write(
        async (tx) =>
          (await currentAttempt(tx.db).get({ id, claim })) !== undefined &&
          endConversion(tx, id, { status: "failed", failure }, now),
      ),

    quarantine: (job, failure, entry) =>
      database.write(async (tx) => {
        await endConversion(tx, job.id, { status: "failed", failure }, entry.at);
        await addAudit(tx.db, entry);
        return dropFile(tx, job.inputFileId, entry.at);
      }),

    release: (attempt, again) => database.writeLightly((tx) => release(tx, attempt, again)),
  };
}
