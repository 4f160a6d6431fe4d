import { type TNull, type TSchema, type TUnion, type TUnsafe, Type } from "@sinclair/typebox";
import { FAMILIES } from "../../core/families";
import { JOB_STATUSES } from "../../core/records";

// A schema with a title becomes a named component of the OpenAPI document.

export function nullable<Schema extends TSchema>(schema: Schema): TUnion<[Schema, TNull]> {
  return Type.Union([schema, Type.Null()], { expected: schema.expected }) as TUnion<[Schema, TNull]>;
}

/** For replies, which are described and not checked. */
export function oneOf<Value extends string>(values: readonly Value[]): TUnsafe<Value> {
  return Type.Unsafe<Value>({ type: "string", enum: values });
}

export const Id = Type.String({ format: "uuid" });
export const Instant = Type.String({ format: "date-time" });
const Url = Type.String({ format: "uri" });
const Values = Type.Unsafe<Record<string, unknown>>({ type: "object", additionalProperties: true });

const Text = Type.String({ expected: "a string" });
export const FileName = Type.String({
  minLength: 1,
  maxLength: 1024,
  pattern: "^[^\\x00]*$",
  expected: "a name of 1 to 1024 characters",
});
export const Mime = Type.String({
  maxLength: 255,
  pattern: "^[!-~]([ -~]*[!-~])?$",
  expected: "a MIME type such as image/png, or application/octet-stream to have it detected",
});
export const Options = Type.Object(
  {},
  { additionalProperties: true, expected: "an object of option names and values" },
);

export const PresignRequest = Type.Object(
  { filename: FileName, size: Type.Integer({ minimum: 1, expected: "a positive whole number of bytes" }), mime: Mime },
  { title: "PresignRequest" },
);

export const FinalizeRequest = Type.Object(
  { storage_key: Text, original_name: FileName, declared_mime: Mime },
  { title: "FinalizeRequest" },
);

export const ConversionRequest = Type.Object(
  {
    input_file_id: Text,
    target_format: Text,
    preset: Type.Object({ id: Text }, { expected: 'an object such as {"id": "web"}; the format matrix lists the ids' }),
    preserve_metadata: Type.Optional(nullable(Type.Boolean({ expected: "true or false" }))),
    options: Type.Optional(nullable(Options)),
  },
  { title: "ConversionRequest", expected: "an object" },
);

export const BulkRequest = Type.Object(
  { items: Type.Array(ConversionRequest, { minItems: 1, expected: "a list of one or more conversions" }) },
  { title: "BulkRequest" },
);

export const Reservation = Type.Object(
  { file_id: Id, bucket: Type.String(), storage_key: Type.String(), upload_url: Url, expires_in: Type.Integer() },
  { title: "Reservation" },
);

export const FileRecord = Type.Object(
  {
    id: Id,
    original_name: Type.String(),
    mime_type: Type.String(),
    size_bytes: Type.Integer(),
    expires_at: Instant,
    created_at: Instant,
  },
  { title: "FileRecord" },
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
    warnings: Type.Array(Type.Object({ code: Type.String(), message: Type.String() }, { title: "Warning" })),
    queued_at: Instant,
    started_at: nullable(Instant),
    completed_at: nullable(Instant),
    duration_ms: nullable(Type.Integer()),
    output: nullable(Output),
  },
  { title: "Conversion" },
);

export const OptionDescriptor = Type.Object(
  {
    key: Type.String(),
    label: Type.String(),
    type: oneOf(["integer", "number", "enum", "boolean", "string"]),
    values: Type.Optional(Type.Array(Type.String())),
    min: Type.Optional(Type.Number()),
    max: Type.Optional(Type.Number()),
    step: Type.Optional(Type.Number()),
    default: Type.Optional(Type.String()),
    proOnly: Type.Boolean(),
    secret: Type.Boolean({ description: "A password: never echoed." }),
    group: Type.String(),
    help: Type.String(),
  },
  { title: "OptionDescriptor" },
);

export const TargetEntry = Type.Object(
  {
    worker: oneOf(FAMILIES),
    freeAllowed: Type.Boolean(),
    presets: Type.Array(Type.Object({ id: Type.String(), label: Type.String(), params: Values }, { title: "Preset" })),
    options: Type.Array(OptionDescriptor),
  },
  { title: "TargetEntry" },
);

function mapOf<Schema extends TSchema>(schema: Schema): TUnsafe<Record<string, Schema["static"]>> {
  return Type.Unsafe({ type: "object", additionalProperties: schema });
}

export const FormatMatrix = Type.Object(
  { formats: mapOf(mapOf(TargetEntry)) },
  { title: "FormatMatrix", description: "By source MIME type, then by target format." },
);

export const ErrorBody = Type.Object(
  { error: Type.Object({ code: Type.String(), message: Type.String(), field: Type.Optional(Type.String()) }) },
  { title: "ErrorBody" },
);
