import { type TObject, type TProperties, Type } from "@sinclair/typebox";
import { DELIVERY_STATUSES } from "../../../core/webhooks";
import { StatusCounts } from "./conversions";
import { choiceParameter, Id, Instant, idParameter, nullable, oneOf, PAGING, pageOf, Warnings } from "./values";

export const WebhookSecret = Type.Object({ secret: Type.String() }, { title: "WebhookSecret" });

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

export const DeliveryQuery = Type.Object({
  ...PAGING,
  status: choiceParameter(DELIVERY_STATUSES),
  subject_id: idParameter("the id of a conversion, a bulk or a job"),
});

export const DeliveryPage = pageOf(Delivery);

const ENDINGS = ["completed", "failed", "cancelled"] as const;

const OUTCOME = {
  id: Id,
  status: oneOf(ENDINGS),
  error_code: nullable(Type.String()),
  error_message: nullable(Type.String()),
  warnings: Warnings,
};

function event(title: string, types: string[], data: TProperties): TObject {
  return Type.Object({ type: oneOf(types), timestamp: Instant, data: Type.Object(data) }, { title });
}

const ConversionEvent = event(
  "ConversionEvent",
  ENDINGS.map((status) => `conversion.${status}`),
  { ...OUTCOME, bulk_id: nullable(Id), input_file_id: Id, target_format: Type.String(), output_file_id: nullable(Id) },
);

const BulkEvent = event("BulkEvent", ["bulk.finished"], { bulk_id: Id, total: Type.Integer(), counts: StatusCounts });

const JobEvent = event(
  "JobEvent",
  ENDINGS.map((status) => `job.${status}`),
  {
    ...OUTCOME,
    tag: nullable(Type.String()),
    outputs: Type.Array(
      Type.Object({
        file_id: Id,
        filename: Type.String(),
        mime_type: Type.String(),
        size_bytes: Type.Integer(),
        sha256: Type.String(),
      }),
    ),
  },
);

/** The bodies of the requests that the service sends to a `webhook_url`. */
export const WEBHOOK_EVENTS = [ConversionEvent, BulkEvent, JobEvent];
