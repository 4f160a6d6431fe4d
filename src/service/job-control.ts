import { ConvertdError } from "../core/errors";
import { parseId } from "../core/ids";
import { conversionOf, hasEnded, type JobWithOutputs } from "../core/records";
import { SECOND_MS } from "../core/units";
import type { Caller, Context } from "./context";
import { type ConversionItem, ownConversion } from "./conversions";

/** In a cluster a notice can be missed, so a waiter also looks for itself now and then. */
const LOOK_AGAIN_MS = 5 * SECOND_MS;

/** Returns the conversion as soon as it has ended, or as it stands when the time is up or a signal aborts. */
export async function waitForEnd(
  context: Context,
  caller: Caller,
  id: string,
  seconds: number,
  signals: AbortSignal[],
): Promise<JobWithOutputs> {
  const [deadline, wanted] = [Date.now() + seconds * SECOND_MS, parseId(id)];
  let notice = Promise.withResolvers<void>();
  const wake = (): void => notice.resolve();
  const stopListening = context.store.jobs.onEnded((ended) => ended === wanted && wake());
  // Not AbortSignal.any: a signal that lives as long as the server would keep a record of every wait.
  for (const signal of signals) signal.addEventListener("abort", wake);
  try {
    for (;;) {
      notice = Promise.withResolvers();
      const found = await ownConversion(context, caller, id);
      if (hasEnded(found.job.status) || signals.some(({ aborted }) => aborted) || Date.now() >= deadline) return found;
      const timer = setTimeout(wake, Math.min(LOOK_AGAIN_MS, deadline - Date.now()));
      await notice.promise;
      clearTimeout(timer);
    }
  } finally {
    stopListening();
    for (const signal of signals) signal.removeEventListener("abort", wake);
  }
}

/** Cancelling twice is no error. */
export async function cancelConversion(context: Context, caller: Caller, id: string): Promise<JobWithOutputs> {
  const { job } = await ownConversion(context, caller, id);
  await context.store.jobs.cancel(job.id, Date.now());
  const found = await ownConversion(context, caller, id);
  const { status } = found.job;
  if (status === "cancelled") return found;
  throw new ConvertdError("wrong_state", `The conversion cannot be cancelled, because it has ${status}.`);
}

/** The order for a new conversion like one that failed or was cancelled. The old one stays as it ended. */
export async function retryItem(
  context: Context,
  caller: Caller,
  id: string,
  options: Record<string, unknown>,
): Promise<ConversionItem> {
  const { job } = await ownConversion(context, caller, id);
  const { status, preserveMetadata } = job;
  const conversion = conversionOf(job);
  const { inputFileId, target, preset } = conversion;
  if (status !== "failed" && status !== "cancelled") {
    throw new ConvertdError(
      "wrong_state",
      `Only a failed or cancelled conversion can be retried, and this one is ${status}.`,
    );
  }
  const missing = job.secretKeys.find((key) => (options[key] ?? null) === null);
  if (missing) {
    const message = `Passwords are wiped when a conversion ends, so a retry must send options.${missing} again.`;
    throw new ConvertdError("invalid_request", message, { field: `options.${missing}` });
  }
  const webhookUrl = job.webhookUrl ?? undefined;
  return { inputFileId, target, preset, preserveMetadata, webhookUrl, options: { ...conversion.options, ...options } };
}

/** In the order of the request. */
export async function ownBulk({ store }: Context, caller: Caller, id: string): Promise<JobWithOutputs[]> {
  const bulkId = parseId(id);
  const items = bulkId ? await store.jobs.ofBulk(bulkId) : [];
  if (items[0]?.job.accountId === caller.account.id) return items;
  throw new ConvertdError("not_found", "There is no such bulk.");
}
