import { deleteObject } from "../core/deletions";
import { DAY_MS, HOUR_MS } from "../core/units";
import type { Context } from "./context";

/** Drops expired files, abandoned uploads and old records, removes the objects that nothing owns, and indexes names. */
export async function sweep(
  context: Pick<Context, "store" | "storage" | "policy" | "log">,
  now: number,
  signal?: AbortSignal,
): Promise<void> {
  const { retention } = context.store;
  const recordsEndedBefore = now - Math.round(context.policy.limits.record_days * DAY_MS);
  while (!signal?.aborted && (await retention.expire(now, recordsEndedBefore)) > 0);

  for (let due = await retention.dueDeletions(now); due.length > 0; due = await retention.dueDeletions(now)) {
    for (const discard of due) {
      if (signal?.aborted) return;
      if (await deleteObject(context, discard)) continue;
      // A store that is down ends the sweep, but one object that it refuses to delete must not hold up the others.
      await context.storage.check();
      await retention.postpone(discard, now + HOUR_MS);
    }
  }
  await retention.indexNames(now, signal);
}
