import type { AcceptedRequest } from "../catalog/catalog";
import { ConvertdError } from "../core/errors";
import { newId, parseId } from "../core/ids";
import type { IdempotencyRecord, JobOrder, JobWithOutputs, StoredFile, Warning } from "../core/records";
import type { Refusal } from "../core/store";
import { isPaid, queuePriority } from "../core/tiers";
import { DAY_MS, MB, SECOND_MS } from "../core/units";
import { webhookUrlProblem } from "../core/webhooks";
import type { Caller, Context } from "./context";
import { isLive, noSuchFile, ownFile, storageLimitReached } from "./files";
import { conflict, type ReceiptFor } from "./idempotency";

export type ConversionItem = {
  inputFileId: string;
  target: string;
  preset?: string;
  options?: Record<string, unknown>;
  preserveMetadata?: boolean;
  webhookUrl?: string;
  warnings?: Warning[];
};

export type Prepared = { order: JobOrder; accepted: AcceptedRequest };

function acceptWebhook({ policy }: Context, url: string | undefined): string | null {
  if (url === undefined) return null;
  const problem = webhookUrlProblem(url, policy.webhooks.allowed_hosts);
  if (problem) throw new ConvertdError("invalid_request", `webhook_url must be ${problem}.`, { field: "webhook_url" });
  return new URL(url).href;
}

type Membership = Pick<JobOrder, "bulkId" | "bulkWebhookUrl">;

async function prepare(
  context: Context,
  caller: Caller,
  item: ConversionItem,
  membership: Membership,
): Promise<Prepared> {
  const { account } = caller;
  const input = await ownFile(context, caller, item.inputFileId, "input_file_id");
  const accepted = context.catalog.accept({ ...item, sourceMime: input.mime }, isPaid(account.tier));
  const id = newId();
  const secretKeys = Object.keys(accepted.secrets);
  const order: JobOrder = {
    id,
    accountId: account.id,
    ...membership,
    webhookUrl: acceptWebhook(context, item.webhookUrl),
    kind: "conversion",
    inputs: [{ fileId: input.id, name: input.name, mime: input.mime }],
    assets: [],
    steps: [{ op: "convert", to: accepted.route.target, preset: accepted.preset.id, ...accepted.options }],
    family: accepted.route.family,
    outputName: null,
    tag: null,
    secrets: secretKeys.length > 0 ? context.vault.seal(accepted.secrets, id) : null,
    secretKeys,
    preserveMetadata: item.preserveMetadata ?? false,
    priority: queuePriority(account.tier),
    warnings: item.warnings,
  };
  return { order, accepted };
}

function explain({ policy }: Context, caller: Caller, refusal: Refusal, isBulk: boolean): ConvertdError {
  switch (refusal.reason) {
    case "input_gone":
      return noSuchFile(isBulk ? `items[${refusal.order}].input_file_id` : "input_file_id");
    case "rate": {
      const [{ retryAfterSeconds }, limit] = [refusal, caller.conversionRate.perMinute];
      const message = `The limit of ${limit} conversions a minute is reached. Try again in ${retryAfterSeconds} s.`;
      return new ConvertdError("conversion_rate_limited", message, { retryAfterSeconds, limit });
    }
    case "daily": {
      const { tier } = caller.account;
      const limit = policy.tiers[tier].daily_conversions;
      const retryAfterSeconds = Math.ceil((DAY_MS - (Date.now() % DAY_MS)) / SECOND_MS);
      const message = `The ${tier} tier allows ${limit} conversions a day. The count starts again at 00:00 UTC.`;
      return new ConvertdError("daily_limit_reached", message, { retryAfterSeconds, limit });
    }
    case "repeat":
      return conflict();
    case "stored_bytes":
      return storageLimitReached(policy, caller);
    case "queue_full": {
      const message = `The queue has no room: it holds up to ${policy.limits.queue_length} conversions (limits.queue_length). Nothing was queued; try again later.`;
      return new ConvertdError("queue_full", message, { retryAfterSeconds: 30 });
    }
  }
}

async function admit(context: Context, caller: Caller, orders: JobOrder[], receipt?: IdempotencyRecord): Promise<void> {
  const { store, policy } = context;
  const refusal = await store.jobs.admit({
    accountId: caller.account.id,
    orders,
    cost: orders.length,
    idempotencyRecord: receipt,
    rate: caller.conversionRate,
    dailyLimit: policy.tiers[caller.account.tier].daily_conversions,
    storedBytesLimit: policy.tiers[caller.account.tier].max_stored_mb * MB,
    queueLimit: policy.limits.queue_length,
    now: Date.now(),
  });
  if (refusal) throw explain(context, caller, refusal, orders[0]?.bulkId !== null);
}

export async function createConversion(
  context: Context,
  caller: Caller,
  item: ConversionItem,
  receiptFor: ReceiptFor<Prepared>,
): Promise<Prepared> {
  const prepared = await prepare(context, caller, item, { bulkId: null, bulkWebhookUrl: null });
  await admit(context, caller, [prepared.order], receiptFor(prepared));
  return prepared;
}

export type Bulk = { bulkId: string; orders: JobOrder[] };

/** All or nothing: one bad item refuses the whole bulk, and names itself in the error's field. */
export async function createBulk(
  context: Context,
  caller: Caller,
  { items, webhookUrl }: { items: ConversionItem[]; webhookUrl?: string },
  receiptFor: ReceiptFor<Bulk>,
): Promise<Bulk> {
  const { tier } = caller.account;
  const limit = context.policy.tiers[tier].bulk_max;
  if (limit === 0) throw new ConvertdError("tier_required", `The ${tier} tier has no bulk conversions.`);
  if (items.length > limit) {
    const message = `A bulk on the ${tier} tier holds up to ${limit} items, and this one has ${items.length}.`;
    throw new ConvertdError("bulk_too_large", message, { field: "items" });
  }
  const [bulkId, bulkWebhookUrl] = [newId(), acceptWebhook(context, webhookUrl)];
  const orders: JobOrder[] = [];
  for (const [index, item] of items.entries()) {
    try {
      orders.push((await prepare(context, caller, item, { bulkId, bulkWebhookUrl })).order);
    } catch (error) {
      if (!(error instanceof ConvertdError) || !error.details.field) throw error;
      throw new ConvertdError(error.code, error.message, { field: `items[${index}].${error.details.field}` });
    }
  }
  await admit(context, caller, orders, receiptFor({ bulkId, orders }));
  return { bulkId, orders };
}

export async function ownConversion({ store }: Context, caller: Caller, id: string): Promise<JobWithOutputs> {
  const parsed = parseId(id);
  const found = parsed && (await store.jobs.get(parsed));
  if (!found || found.job.accountId !== caller.account.id || found.job.kind !== "conversion") {
    throw new ConvertdError("not_found", "There is no such conversion.");
  }
  return found;
}

export function requireOutput({ job, outputs }: JobWithOutputs): StoredFile {
  const output = outputs[0]?.file;
  if (job.status !== "completed") {
    throw new ConvertdError("not_ready", `There is no output, because the conversion's status is ${job.status}.`);
  }
  if (!output || !isLive(output)) throw new ConvertdError("not_found", "The output has been deleted or has expired.");
  return output;
}
