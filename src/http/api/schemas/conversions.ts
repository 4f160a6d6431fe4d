import { Type } from "@sinclair/typebox";
import { FAMILIES } from "../../../core/families";
import { JOB_STATUSES } from "../../../core/records";
import {
  blankField,
  choiceParameter,
  Flag,
  FormFlag,
  FormWebhookUrl,
  Id,
  Instant,
  idParameter,
  nullable,
  Options,
  oneOf,
  PAGING,
  pageOf,
  Text,
  textParameter,
  Url,
  Values,
  Warnings,
  WebhookUrl,
} from "./values";

export const ConversionRequest = Type.Object(
  {
    input_file_id: Text,
    target_format: Text,
    preset: Type.Object({ id: Text }, { expected: 'an object such as {"id": "web"}; the format matrix lists the ids' }),
    preserve_metadata: Flag,
    options: Type.Optional(nullable(Options)),
  },
  { title: "ConversionRequest", expected: "an object" },
);

export const BulkRequest = Type.Object(
  { items: Type.Array(ConversionRequest, { minItems: 1, expected: "a list of one or more conversions" }) },
  { title: "BulkRequest" },
);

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
    target_format: Type.String({ description: "One of the file's targets in `GET /v2/formats`.", examples: ["pdf"] }),
    preset: blankField("A preset's id. Default: the first."),
    options: blankField('A JSON object, such as `{"width": 800}`.'),
    preserve_metadata: FormFlag,
    webhook_url: FormWebhookUrl,
  },
  { title: "ConvertForm" },
);

export const CreatedConversion = Type.Object(
  {
    id: Id,
    status: oneOf(["queued"]),
    worker_type: oneOf(FAMILIES),
    target_format: Type.String(),
    preset: Type.Object({ id: Type.String(), params: Values }),
    options: Values,
  },
  { title: "CreatedConversion" },
);

export const CreatedBulk = Type.Object(
  {
    bulk_id: Id,
    total: Type.Integer(),
    items: Type.Array(Type.Object({ conversion_id: Id, input_file_id: Id, target_format: Type.String() })),
  },
  { title: "CreatedBulk" },
);

const Output = Type.Object(
  {
    file_id: Id,
    download_url: Url,
    expires_in: Type.Integer(),
    filename: Type.String(),
    size_bytes: Type.Integer(),
    sha256: Type.String(),
  },
  { title: "Output" },
);

export const Conversion = Type.Object(
  {
    id: Id,
    status: oneOf(JOB_STATUSES),
    progress_pct: Type.Integer({ minimum: 0, maximum: 100 }),
    worker_type: oneOf(FAMILIES),
    input_file_id: Id,
    input_name: Type.String(),
    bulk_id: nullable(Id),
    source_format: Type.String({ description: "The input's MIME type." }),
    target_format: Type.String(),
    attempt_count: Type.Integer(),
    error_code: nullable(Type.String()),
    error_message: nullable(Type.String()),
    warnings: Warnings,
    queued_at: Instant,
    started_at: nullable(Instant),
    completed_at: nullable(Instant),
    duration_ms: nullable(Type.Integer()),
    output: nullable(Output),
  },
  { title: "Conversion" },
);

export const StatusCounts = Type.Object(Object.fromEntries(JOB_STATUSES.map((status) => [status, Type.Integer()])));

export const Bulk = Type.Object(
  {
    bulk_id: Id,
    status: oneOf(["running", "finished"]),
    total: Type.Integer(),
    counts: StatusCounts,
    items: Type.Array(Conversion),
  },
  { title: "Bulk" },
);

export const ConversionQuery = Type.Object({
  ...PAGING,
  status: choiceParameter(JOB_STATUSES),
  worker_type: choiceParameter(FAMILIES),
  target_format: textParameter("Such as pdf."),
  name: textParameter("Part of the input's or the result's name, in any case."),
  input_file_id: idParameter("a file's id"),
  bulk_id: idParameter("a bulk's id"),
});

export const ConversionPage = pageOf(Conversion);
