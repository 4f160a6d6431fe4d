import { type TObject, type TOptional, type TSchema, type TString, Type } from "@sinclair/typebox";
import { FAMILIES } from "../../core/families";
import { JOB_STATUSES } from "../../core/records";
import { DELIVERY_STATUSES } from "../../core/webhooks";
import { Conversion, ConversionRequest, FileRecord, Id, Instant, nullable, Options, oneOf } from "./schemas";

const WebhookUrl = Type.Optional(nullable(Type.String({ maxLength: 2000, expected: "a URL" })));

export const ConversionRequestV2 = Type.Object(
  {
    ...ConversionRequest.properties,
    preset: Type.Optional(nullable(ConversionRequest.properties.preset)),
    webhook_url: WebhookUrl,
  },
  { title: "ConversionRequestV2", expected: "an object" },
);

export const BulkRequestV2 = Type.Object(
  {
    items: Type.Array(ConversionRequestV2, { minItems: 1, expected: "a list of one or more conversions" }),
    webhook_url: WebhookUrl,
  },
  { title: "BulkRequestV2" },
);

export const RetryRequest = Type.Object({ options: Type.Optional(nullable(Options)) }, { title: "RetryRequest" });

export const ConvertForm = Type.Object(
  {
    file: Type.String({ format: "binary" }),
    target_format: Type.String(),
    preset: Type.Optional(Type.String({ description: "A preset's id. Default: the first." })),
    options: Type.Optional(Type.String({ description: "A JSON object." })),
    preserve_metadata: Type.Optional(Type.Boolean()),
    webhook_url: Type.Optional(Type.String()),
  },
  { title: "ConvertForm" },
);

export const WaitQuery = Type.Object({
  wait: Type.Optional(
    Type.Number({
      minimum: 0,
      maximum: 60,
      expected: "a number of seconds from 0 to 60",
      description: "Answer as soon as the conversion ends, or after this many seconds.",
    }),
  ),
});

const choice = (values: readonly string[]): TOptional<TString> =>
  Type.Optional(
    Type.String({ pattern: `^(${values.join("|")})$`, enum: values, expected: `one of ${values.join(", ")}` }),
  );
const id = (expected: string): TOptional<TString> =>
  Type.Optional(Type.String({ pattern: "^[0-9a-f-]{36}$", expected }));
const text = (description: string): TOptional<TString> =>
  Type.Optional(
    Type.String({ maxLength: 255, pattern: "^[^\\x00]*$", expected: "text of up to 255 characters", description }),
  );

const PAGING = {
  limit: Type.Optional(
    Type.Integer({ minimum: 1, maximum: 200, expected: "a whole number from 1 to 200", description: "Default: 50." }),
  ),
  cursor: id("the next_cursor of the page before"),
};

export const ConversionQuery = Type.Object({
  ...PAGING,
  status: choice(JOB_STATUSES),
  worker_type: choice(FAMILIES),
  target_format: text("Such as pdf."),
  name: text("Part of the input's name."),
  input_file_id: id("a file's id"),
  bulk_id: id("a bulk's id"),
});

export const FileQuery = Type.Object({
  ...PAGING,
  mime_type: text("A canonical type."),
  name: text("Part of the name."),
});

export const DeliveryQuery = Type.Object({
  ...PAGING,
  status: choice(DELIVERY_STATUSES),
  subject_id: id("a conversion's or a bulk's id"),
});

function pageOf<Item extends TSchema>(item: Item): TObject {
  return Type.Object({ items: Type.Array(item), next_cursor: nullable(Type.String()) }, { title: `${item.title}Page` });
}

export const Delivery = Type.Object(
  {
    id: Id,
    subject_id: Id,
    event: Type.String(),
    url: Type.String(),
    status: oneOf(DELIVERY_STATUSES),
    attempts: Type.Array(
      Type.Object({ at: Instant, status: nullable(Type.Integer()), error: nullable(Type.String()) }),
    ),
    next_attempt_at: nullable(Instant),
    created_at: Instant,
  },
  { title: "Delivery" },
);

export const [ConversionPage, FilePage, DeliveryPage] = [pageOf(Conversion), pageOf(FileRecord), pageOf(Delivery)];

export const Bulk = Type.Object(
  {
    bulk_id: Id,
    status: oneOf(["running", "finished"]),
    total: Type.Integer(),
    counts: Type.Object(Object.fromEntries(JOB_STATUSES.map((status) => [status, Type.Integer()]))),
    items: Type.Array(Conversion),
  },
  { title: "Bulk" },
);

export const WebhookSecret = Type.Object({ secret: Type.String() }, { title: "WebhookSecret" });
