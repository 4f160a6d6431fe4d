import { Type } from "@sinclair/typebox";
import { DELIVERY_STATUSES } from "../../../core/webhooks";
import { choiceParameter, Id, Instant, idParameter, nullable, oneOf, PAGING, pageOf } from "./values";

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
  subject_id: idParameter("a conversion's or a bulk's id"),
});

export const DeliveryPage = pageOf(Delivery);
