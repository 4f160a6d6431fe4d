import type { BatchItem } from "../core/batch";
import { ConvertdError, type ErrorCode, hasCode } from "../core/errors";
import { type JobOrder, SCOPES } from "../core/records";
import { MINUTE_MS, SECOND_MS } from "../core/units";
import { admitItem } from "./admission";
import { keptSecrets, missingSecrets } from "./batch-secrets";
import type { Caller, Context } from "./context";
import { prepareConversion } from "./conversions";
import { ratesOfConsole } from "./rates";

/** The refusals that end by themselves soon. The daily limit is not one, because a free upload may expire first. */
const WORTH_WAITING: ErrorCode[] = ["conversion_rate_limited", "queue_full"];

/** No item is put off for longer. A time that is further ahead was written before the clock was set back. */
const LONGEST_WAIT_MS = MINUTE_MS;

async function orderOf(context: Context, caller: Caller, item: BatchItem): Promise<JobOrder> {
  const [missing] = missingSecrets(context, item);
  if (missing) {
    const message = "Type this again, or remove it. The server does not have it for this file.";
    throw new ConvertdError("invalid_request", message, { field: `options.${missing}` });
  }
  if (!item.settings) throw new ConvertdError("invalid_request", "Choose a format.");
  const options = { ...item.settings.options, ...keptSecrets(context, item) };
  return (await prepareConversion(context, caller, { ...item.settings, inputFileId: item.fileId, options })).order;
}

/**
 * Queues the account's waiting items in order, until a limit says to wait. One that is refused becomes a draft again.
 * Those in `justOrdered` are checked even if they must wait, so that a mistake shows while its maker is still there.
 */
export async function queueWaiting(context: Context, caller: Caller, justOrdered: string[] = []): Promise<void> {
  const { batches } = context.store;
  let waitMs = 0;
  for (const item of await batches.waiting(caller.account.id)) {
    if (waitMs > 0 && !justOrdered.includes(item.id)) continue;
    try {
      const order = await orderOf(context, caller, item);
      if (waitMs === 0) await admitItem(context, caller, order, item);
    } catch (error) {
      // The item keeps waiting through an outage.
      if (!(error instanceof ConvertdError) || error.code === "storage_unavailable") throw error;
      const { message, details } = error;
      if (hasCode(error, ...WORTH_WAITING)) waitMs = (details.retryAfterSeconds || 1) * SECOND_MS;
      else await batches.refuse(item, { message, option: details.field?.match(/^options\.(\w+)$/)?.[1] });
    }
  }
  if (waitMs > 0) await batches.postpone(caller.account.id, Date.now() + Math.min(waitMs, LONGEST_WAIT_MS));
}

/** Takes back all that the account has ordered and that is not yet queued. Returns how many. */
export async function withdrawWaiting(
  { store }: Pick<Context, "store">,
  accountId: string,
  message: string,
): Promise<number> {
  const items = await store.batches.waiting(accountId);
  for (const item of items) await store.batches.refuse(item, { message });
  return items.length;
}

/** Carries on with the orders that had to wait, whether or not their page is still open. */
export async function queueDueItems(context: Context, signal: AbortSignal): Promise<void> {
  const { store, policy } = context;
  const now = Date.now();
  for (const accountId of await store.batches.accountsDue(now, now + 2 * LONGEST_WAIT_MS)) {
    if (signal.aborted) return;
    const account = await store.accounts.get(accountId);
    if (!account || account.disabled) await withdrawWaiting(context, accountId, "The account was disabled.");
    else await queueWaiting(context, { account, scopes: SCOPES, ...ratesOfConsole(policy, account) });
  }
}
