import { Type } from "@sinclair/typebox";
import { FAMILIES } from "../../../core/families";
import { JOB_STATUSES } from "../../../core/records";
import { OptionDescriptor } from "./formats";
import {
  blankField,
  choiceParameter,
  Flag,
  FormFlag,
  FormWebhookUrl,
  Id,
  Instant,
  idParameter,
  mapOf,
  nullable,
  oneOf,
  PAGING,
  pageOf,
  Text,
  textParameter,
  Url,
  Warnings,
  WebhookUrl,
} from "./values";

const OptionalText = Type.Optional(nullable(Text));

const FileReference = Type.Union(
  [Text, Type.Object({ file_id: Text, name: OptionalText, password: OptionalText }, { additionalProperties: false })],
  { title: "FileReference", expected: 'a file\'s id, or an object such as {"file_id": "…", "password": "…"}' },
);

/** The catalog checks a step, because its options depend on the files. The OpenAPI document has `stepSchema` here. */
const Steps = Type.Array(Type.Unknown({ title: "Step" }), { expected: 'a list of steps, such as [{"op": "merge"}]' });

export const JobRequest = Type.Object(
  {
    inputs: Type.Array(FileReference, { minItems: 1, expected: "a list of one or more files" }),
    assets: Type.Optional(Type.Array(FileReference, { expected: "a list of files" })),
    steps: Steps,
    output_name: OptionalText,
    preserve_metadata: Flag,
    webhook_url: WebhookUrl,
    tag: OptionalText,
  },
  { title: "JobRequest", additionalProperties: false },
);

export const JobRetryRequest = Type.Object(
  {
    passwords: Type.Optional(
      Type.Object(
        {},
        {
          additionalProperties: Text,
          expected: 'an object such as {"inputs[0].password": "…"}',
          description: "Every password of the job, by its path, such as `inputs[0].password` or `steps[1].password`.",
        },
      ),
    ),
  },
  { title: "JobRetryRequest", additionalProperties: false },
);

const Bytes = Type.String({ format: "binary" });

export const RunForm = Type.Object(
  {
    file: Type.Array(Bytes, { description: "The inputs, in order." }),
    asset: Type.Optional(
      Type.Array(Bytes, { description: "Files that steps use. A name may hold folders.", examples: [[]] }),
    ),
    // Given a `contentMediaType`, Swagger UI would ask for a file here.
    steps: Type.String({
      description: "A JSON list of steps, each as the schema `Step` describes.",
      examples: ['[{"op": "convert", "to": "pdf"}]'],
    }),
    passwords: blankField("For locked inputs, as JSON: a list by position, or an object by file name."),
    output_name: blankField("Replaces the stem of the outputs' names."),
    preserve_metadata: FormFlag,
    webhook_url: FormWebhookUrl,
    tag: blankField("Your own label, by which jobs can be listed."),
  },
  { title: "RunForm" },
);

const JobFile = Type.Object({ file_id: Id, name: Type.String(), mime_type: Type.String() }, { title: "JobFile" });

export const JobOutput = Type.Object(
  {
    file_id: Id,
    filename: Type.String(),
    mime_type: Type.String(),
    size_bytes: nullable(Type.Integer()),
    sha256: nullable(Type.String()),
    download_url: nullable(Url),
  },
  { title: "JobOutput", description: "The last three fields are null once the file has been deleted or has expired." },
);

const AcceptedStep = Type.Object(
  { op: Type.String() },
  {
    title: "AcceptedStep",
    description: "A step with its options, and without its passwords.",
    additionalProperties: true,
  },
);

export const Job = Type.Object(
  {
    id: Id,
    status: oneOf(JOB_STATUSES),
    progress: Type.Integer({ minimum: 0, maximum: 100 }),
    worker_type: oneOf(FAMILIES),
    inputs: Type.Array(JobFile),
    assets: Type.Array(JobFile),
    steps: Type.Array(AcceptedStep),
    output_name: nullable(Type.String()),
    preserve_metadata: Type.Boolean(),
    tag: nullable(Type.String()),
    attempt_count: Type.Integer(),
    error_code: nullable(Type.String()),
    error_message: nullable(Type.String()),
    warnings: Warnings,
    queued_at: Instant,
    started_at: nullable(Instant),
    completed_at: nullable(Instant),
    duration_ms: nullable(Type.Integer()),
    outputs: Type.Array(JobOutput),
  },
  { title: "Job" },
);

export const JobQuery = Type.Object({
  ...PAGING,
  status: choiceParameter(JOB_STATUSES),
  worker_type: choiceParameter(FAMILIES),
  tag: textParameter("The whole tag."),
  name: textParameter("Part of the name of any input or result, in any case."),
  input_file_id: idParameter("a file's id"),
});

export const JobPage = pageOf(Job);

const OperationEntry = Type.Object(
  {
    summary: Type.String(),
    gathers: Type.Boolean({ description: "Whether it makes one result of all the files." }),
    accepts: Type.Array(Type.String(), { description: "MIME types. `*/*` stands for any other." }),
    options: Type.Array(OptionDescriptor),
  },
  { title: "OperationEntry" },
);

export const OperationList = Type.Object(
  { operations: mapOf(OperationEntry) },
  { title: "OperationList", description: "By the step's `op`." },
);
