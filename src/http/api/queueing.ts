import type { Static } from "@sinclair/typebox";
import type { ErrorCode } from "../../core/errors";
import { conversionOf } from "../../core/records";
import { type Bulk, type ConversionItem, createBulk, createConversion, type Prepared } from "../../service/conversions";
import { once, type ReceiptFor } from "../../service/idempotency";
import type { Call } from "../endpoint";
import type * as schemas from "./schemas";

export const QUEUEING_ERRORS: ErrorCode[] = [
  "unsupported_target",
  "unknown_preset",
  "unknown_option",
  "invalid_value",
  "not_applicable",
  "pro_option",
  "not_found",
  "conversion_rate_limited",
  "daily_limit_reached",
  "queue_full",
  "storage_limit_reached",
];

/** Runs `create` once for each Idempotency-Key. `content` is all that makes this request differ from another. */
export function idempotently<Reply>(
  call: Call,
  content: unknown,
  create: (receiptFor: ReceiptFor<Reply>) => Promise<Reply>,
): Promise<Reply> {
  return once(
    call.context,
    call.caller,
    { key: call.idempotencyKey, request: [call.operation, call.id, content] },
    create,
  );
}

type Created = Static<typeof schemas.CreatedConversion>;

function createdView({ order, accepted }: Prepared): Created {
  const preset = { id: accepted.preset.id, params: accepted.preset.params };
  return {
    id: order.id,
    status: "queued",
    worker_type: order.family,
    target_format: conversionOf(order).target,
    preset,
    options: conversionOf(order).options,
  };
}

export async function queueOne(
  { context, caller, logFields }: Call,
  item: ConversionItem,
  receiptFor: ReceiptFor<Created>,
): Promise<Created> {
  const prepared = await createConversion(context, caller, item, (prepared) => receiptFor(createdView(prepared)));
  logFields.job = prepared.order.id;
  return createdView(prepared);
}

type CreatedBulk = Static<typeof schemas.CreatedBulk>;

export async function queueBulk(
  { context, caller, logFields }: Call,
  request: { items: ConversionItem[]; webhookUrl?: string },
  receiptFor: ReceiptFor<CreatedBulk>,
): Promise<CreatedBulk> {
  const view = ({ bulkId, orders }: Bulk): CreatedBulk => ({
    bulk_id: bulkId,
    total: orders.length,
    items: orders.map((order) => ({
      conversion_id: order.id,
      input_file_id: conversionOf(order).inputFileId,
      target_format: conversionOf(order).target,
    })),
  });
  const bulk = await createBulk(context, caller, request, (bulk) => receiptFor(view(bulk)));
  logFields.jobs = bulk.orders.map((order) => order.id);
  return view(bulk);
}
