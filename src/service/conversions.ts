import type { AcceptedRequest } from "../catalog/catalog";
import { estimateMs } from "../catalog/cost";
import { ConvertdError, inField } from "../core/errors";
import { newId, parseId } from "../core/ids";
import { conversionOf, type JobOrder, type JobWithOutputs, type StoredFile, type Warning } from "../core/records";
import { isPaid, queuePriority } from "../core/tiers";
import { acceptWebhook, admit } from "./admission";
import type { Caller, Context } from "./context";
import { isLive, ownFile } from "./files";
import type { RecordOfReply } from "./idempotency";
import { ownJob, requireRetriable } from "./job-control";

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

type Membership = Pick<JobOrder, "bulkId" | "bulkWebhookUrl">;

/** Checks a request and makes its order, but queues nothing. */
export async function prepareConversion(
  context: Context,
  caller: Caller,
  item: ConversionItem,
  membership: Membership = { bulkId: null, bulkWebhookUrl: null },
): Promise<Prepared> {
  const { account } = caller;
  const input = await ownFile(context, caller, item.inputFileId, "input_file_id");
  const accepted = context.catalog.accept(
    { ...item, sourceMime: input.mime, sourceName: input.name },
    isPaid(account.tier),
  );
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
    family: accepted.family,
    needs: accepted.needs,
    outputName: null,
    tag: null,
    secrets: secretKeys.length > 0 ? context.vault.seal(accepted.secrets, id) : null,
    secretKeys,
    preserveMetadata: item.preserveMetadata ?? false,
    priority: queuePriority(account.tier),
    estimateMs: estimateMs([new Map([[input.mime, accepted.plan]])], [input]),
    warnings: item.warnings,
  };
  return { order, accepted };
}

export async function createConversion(
  context: Context,
  caller: Caller,
  item: ConversionItem,
  recordOfReply: RecordOfReply<Prepared>,
): Promise<Prepared> {
  const prepared = await prepareConversion(context, caller, item);
  await admit(context, caller, [prepared.order], 1, recordOfReply(prepared));
  return prepared;
}

export type Bulk = { bulkId: string; orders: JobOrder[] };

/** All or nothing: one bad item refuses the whole bulk, and names itself in the error's field. */
export async function createBulk(
  context: Context,
  caller: Caller,
  { items, webhookUrl }: { items: ConversionItem[]; webhookUrl?: string },
  recordOfReply: RecordOfReply<Bulk>,
): Promise<Bulk> {
  const { tier } = caller.account;
  const limit = context.policy.tiers[tier].bulk_max;
  if (limit === 0) throw new ConvertdError("tier_required", `The ${tier} tier has no bulk conversions.`);
  if (items.length > limit) {
    const message = `A bulk on the ${tier} tier holds up to ${limit} items, and this one has ${items.length}.`;
    throw new ConvertdError("bulk_too_large", message, { field: "items" });
  }
  const bulkId = newId();
  const bulkWebhookUrl = acceptWebhook(context, webhookUrl);
  const orders: JobOrder[] = [];
  for (const [index, item] of items.entries()) {
    try {
      orders.push((await prepareConversion(context, caller, item, { bulkId, bulkWebhookUrl })).order);
    } catch (error) {
      throw inField(`items[${index}].`, error);
    }
  }
  await admit(context, caller, orders, orders.length, recordOfReply({ bulkId, orders }));
  return { bulkId, orders };
}

/** The order for a new conversion like one that failed or was cancelled. The old one stays as it ended. */
export async function retryItem(
  context: Context,
  caller: Caller,
  id: string,
  options: Record<string, unknown>,
): Promise<ConversionItem> {
  const { job } = await ownJob(context, caller, id, "conversion");
  requireRetriable(job);
  const missing = job.secretKeys.find((key) => (options[key] ?? null) === null);
  if (missing) {
    const message = `Passwords are wiped when a conversion ends, so a retry must send options.${missing} again.`;
    throw new ConvertdError("invalid_request", message, { field: `options.${missing}` });
  }
  const conversion = conversionOf(job);
  return {
    inputFileId: conversion.inputFileId,
    target: conversion.target,
    preset: conversion.preset,
    options: { ...conversion.options, ...options },
    preserveMetadata: job.preserveMetadata,
    webhookUrl: job.webhookUrl ?? undefined,
  };
}

/** In the order of the request. */
export async function ownBulk({ store }: Context, caller: Caller, id: string): Promise<JobWithOutputs[]> {
  const bulkId = parseId(id);
  const items = bulkId ? await store.jobs.ofBulk(bulkId) : [];
  if (items[0]?.job.accountId === caller.account.id) return items;
  throw new ConvertdError("not_found", "There is no such bulk.");
}

export function requireOutput({ job, outputs }: JobWithOutputs): StoredFile {
  const output = outputs[0]?.file;
  if (job.status !== "completed") {
    throw new ConvertdError("not_ready", `There is no output, because the conversion's status is ${job.status}.`);
  }
  if (!output || !isLive(output)) throw new ConvertdError("not_found", "The output has been deleted or has expired.");
  return output;
}
