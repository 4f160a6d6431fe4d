import type { ItemRound } from "../core/batch";
import { ConvertdError } from "../core/errors";
import type { IdempotencyRecord, JobOrder } from "../core/records";
import type { Charge, Refusal } from "../core/store";
import { DAY_MS, MB, SECOND_MS } from "../core/units";
import { webhookUrlProblem } from "../core/webhooks";
import type { Caller, Context } from "./context";
import { noSuchFile, storageLimitReached } from "./files";
import { conflict } from "./idempotency";
import { rateReached } from "./rates";

export function acceptWebhook({ policy }: Context, url: string | undefined): string | null {
  if (url === undefined) return null;
  const problem = webhookUrlProblem(url, policy.webhooks.allowed_hosts);
  if (problem) throw new ConvertdError("invalid_request", `webhook_url must be ${problem}.`, { field: "webhook_url" });
  return new URL(url).href;
}

function fieldOfMissingFile(orders: JobOrder[], refusal: Extract<Refusal, { reason: "input_gone" }>): string {
  const order = orders[refusal.order];
  if (order && order.kind !== "conversion") return `${refusal.role}s[${refusal.position}]`;
  return order?.bulkId ? `items[${refusal.order}].input_file_id` : "input_file_id";
}

function explain({ policy }: Context, caller: Caller, orders: JobOrder[], refusal: Refusal): ConvertdError {
  switch (refusal.reason) {
    case "input_gone":
      return noSuchFile(fieldOfMissingFile(orders, refusal));
    case "rate":
      return rateReached("conversions", caller.conversionRates.own, refusal.retryAfterSeconds);
    case "account_rate":
      return rateReached("conversions", caller.conversionRates.account, refusal.retryAfterSeconds);
    case "daily": {
      const { tier } = caller.account;
      const limit = policy.tiers[tier].daily_conversions;
      const retryAfterSeconds = Math.ceil((DAY_MS - (Date.now() % DAY_MS)) / SECOND_MS);
      const message = `The ${tier} tier allows ${limit} conversions a day. The count starts again at 00:00 UTC. The operator can raise it with tiers.${tier}.daily_conversions.`;
      return new ConvertdError("daily_limit_reached", message, { retryAfterSeconds, limit });
    }
    case "disabled":
      return new ConvertdError("unauthorized", "This account is disabled.");
    case "repeat":
      return conflict();
    case "stored_bytes":
      return storageLimitReached(policy, caller);
    case "queue_full": {
      const message = `The queue has no room: it holds up to ${policy.limits.queue_length} conversions (limits.queue_length), and this account has no room left in its own share (limits.queue_reserve). Nothing was queued; try again later.`;
      return new ConvertdError("queue_full", message, { retryAfterSeconds: 30 });
    }
  }
}

function chargeOf({ policy }: Context, { account, conversionRates }: Caller, cost: number): Charge {
  const tier = policy.tiers[account.tier];
  return {
    accountId: account.id,
    cost,
    rate: conversionRates.own,
    accountRate: conversionRates.account,
    dailyLimit: tier.daily_conversions,
    storedBytesLimit: tier.max_stored_mb * MB,
    queueLimit: policy.limits.queue_length,
    queueReserve: policy.limits.queue_reserve,
    now: Date.now(),
  };
}

/** Throws what `admit` would for the cheapest of jobs, and charges nothing. */
export async function requireAdmissible(context: Context, caller: Caller): Promise<void> {
  const refusal = await context.store.jobs.wouldRefuse(chargeOf(context, caller, 1));
  if (refusal) throw explain(context, caller, [], refusal);
}

/** Charges `cost` conversions and queues every order, or throws and does neither. */
export async function admit(
  context: Context,
  caller: Caller,
  orders: JobOrder[],
  cost: number,
  idempotencyRecord: IdempotencyRecord | undefined,
): Promise<void> {
  const refusal = await context.store.jobs.admit({ ...chargeOf(context, caller, cost), orders, idempotencyRecord });
  if (refusal) throw explain(context, caller, orders, refusal);
}

/** Queues the conversion of a batch's item. It does nothing if the item has been queued or taken back meanwhile. */
export async function admitItem(
  context: Context,
  caller: Caller,
  order: JobOrder,
  batchItem: ItemRound,
): Promise<void> {
  const refusal = await context.store.jobs.admit({ ...chargeOf(context, caller, 1), orders: [order], batchItem });
  if (refusal && refusal.reason !== "repeat") throw explain(context, caller, [order], refusal);
}
