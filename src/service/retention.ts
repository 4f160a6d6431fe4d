import { removeDiscarded } from "../core/discarding";
import { DAY_MS } from "../core/units";
import type { Context } from "./context";

/** Drops expired files, abandoned uploads and old records, then removes the objects that nothing owns. */
export async function sweep(
  context: Pick<Context, "store" | "storage" | "policy" | "log">,
  now: number,
  signal?: AbortSignal,
): Promise<void> {
  const { retention } = context.store;
  const recordsEndedBefore = now - Math.round(context.policy.limits.record_days * DAY_MS);
  while (!signal?.aborted && (await retention.expire(now, recordsEndedBefore)) > 0);

  while (!signal?.aborted) {
    const due = await retention.dueDiscards(now);
    let removed = 0;
    for (const discard of due) {
      if (!signal?.aborted && (await removeDiscarded(context, discard))) removed++;
      // One object that cannot be removed must not hold up the others, but a store that is down ends the sweep.
      else await context.storage.check();
    }
    if (removed === 0) return;
  }
}
