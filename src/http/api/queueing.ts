import type { Static, TObject } from "@sinclair/typebox";
import type { ErrorCode } from "../../core/errors";
import { conversionOf, type Warning } from "../../core/records";
import { nearest, quoted } from "../../core/spelling";
import { type Bulk, type ConversionItem, createBulk, createConversion, type Prepared } from "../../service/conversions";
import { once, type RecordOfReply } from "../../service/idempotency";
import type { Call } from "../endpoint";
import type * as schemas from "./schemas";

/** What can refuse a file that comes with the request. */
export const UPLOAD_ERRORS: ErrorCode[] = [
  "file_too_large",
  "too_many_uploads",
  "storage_limit_reached",
  "mime_mismatch",
  "malware_detected",
  "scan_incomplete",
  "scanner_unavailable",
];

/** What can refuse a conversion or a job before it is queued. */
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
  create: (recordOfReply: RecordOfReply<Reply>) => Promise<Reply>,
): Promise<Reply> {
  return once(
    call.context,
    call.caller,
    { key: call.idempotencyKey, request: [call.operation, call.id, content] },
    create,
  );
}

const MAX_UNKNOWN_FIELDS = 5;

/** The conversion routes have always taken fields that they do not know, so they warn of them and do not refuse. */
export function unknownFieldWarnings(given: object, known: string[], path = ""): Warning[] {
  const unknown = Object.keys(given).filter((name) => !known.includes(name));
  return unknown.slice(0, MAX_UNKNOWN_FIELDS).map((name) => {
    const meant = nearest(name, known);
    const hint = meant ? `Did you mean ${meant}?` : `The fields are ${known.join(", ")}.`;
    return {
      code: "unknown_field",
      message: `The field ${quoted(path + name)} is not known, and was ignored. ${hint}`,
    };
  });
}

/** A client may send back a whole preset of the format matrix. */
const PRESET_FIELDS = ["id", "label", "params"];

type ConversionBody = Static<typeof schemas.ConversionRequestV2>;

/** `schema` tells which fields this version of the API has. `path` is where the body lies in a bulk. */
export function conversionItem(body: ConversionBody, schema: TObject, path = ""): ConversionItem {
  const known = Object.keys(schema.properties);
  return {
    inputFileId: body.input_file_id,
    target: body.target_format,
    preset: body.preset?.id,
    options: body.options ?? undefined,
    preserveMetadata: body.preserve_metadata ?? undefined,
    webhookUrl: known.includes("webhook_url") ? (body.webhook_url ?? undefined) : undefined,
    warnings: [
      ...unknownFieldWarnings(body, known, path),
      ...unknownFieldWarnings(body.preset ?? {}, PRESET_FIELDS, `${path}preset.`),
    ],
  };
}

/** A warning about the bulk's own fields goes on each of its conversions. */
export function bulkItems(
  body: { items: ConversionBody[] },
  schema: typeof schemas.BulkRequest | typeof schemas.BulkRequestV2,
): ConversionItem[] {
  const bulkWarnings = unknownFieldWarnings(body, Object.keys(schema.properties));
  return body.items.map((itemBody, index) => {
    const item = conversionItem(itemBody, schema.properties.items.items, `items[${index}].`);
    return { ...item, warnings: [...bulkWarnings, ...(item.warnings ?? [])] };
  });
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
  recordOfReply: RecordOfReply<Created>,
): Promise<Created> {
  const prepared = await createConversion(context, caller, item, (prepared) => recordOfReply(createdView(prepared)));
  logFields.job = prepared.order.id;
  return createdView(prepared);
}

type CreatedBulk = Static<typeof schemas.CreatedBulk>;

export async function queueBulk(
  { context, caller, logFields }: Call,
  request: { items: ConversionItem[]; webhookUrl?: string },
  recordOfReply: RecordOfReply<CreatedBulk>,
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
  const bulk = await createBulk(context, caller, request, (bulk) => recordOfReply(view(bulk)));
  logFields.jobs = bulk.orders.map((order) => order.id);
  return view(bulk);
}
