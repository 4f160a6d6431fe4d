import type { Conversion, ConversionStatus } from "./records";
import { HOUR_MS, MINUTE_MS, SECOND_MS } from "./units";
import { deriveKey } from "./vault";

/** `status` is the receiver's answer; without one, `error` says why. */
export type DeliveryAttempt = { at: number; status: number | null; error: string | null };

export const DELIVERY_STATUSES = ["pending", "delivered", "failed"] as const;

export type Delivery = {
  id: string;
  accountId: string;
  /** The conversion or the bulk. */
  subjectId: string;
  url: string;
  event: string;
  /** Fixed when the event happens, so that every attempt sends the same bytes. */
  payload: string;
  status: (typeof DELIVERY_STATUSES)[number];
  attempts: DeliveryAttempt[];
  nextAt: number | null;
  createdAt: number;
};

/** The pause after each failed attempt: ten attempts in about a day. */
export const DELIVERY_PAUSES_MS = [
  SECOND_MS,
  5 * SECOND_MS,
  30 * SECOND_MS,
  2 * MINUTE_MS,
  10 * MINUTE_MS,
  HOUR_MS,
  3 * HOUR_MS,
  8 * HOUR_MS,
  12 * HOUR_MS,
];

export type WebhookEvent = { type: string; data: Record<string, unknown> };

/** It holds no download URL, which would have expired by a late attempt. */
export function conversionEvent(conversion: Conversion): WebhookEvent {
  const data = {
    id: conversion.id,
    status: conversion.status,
    bulk_id: conversion.bulkId,
    input_file_id: conversion.inputFileId,
    target_format: conversion.target,
    output_file_id: conversion.outputFileId,
    error_code: conversion.errorCode,
    error_message: conversion.errorMessage,
    warnings: conversion.warnings,
  };
  return { type: `conversion.${conversion.status}`, data };
}

export function countStatuses(statuses: ConversionStatus[]): Record<ConversionStatus, number> {
  const counts = { queued: 0, scanning: 0, processing: 0, completed: 0, failed: 0, cancelled: 0 };
  for (const status of statuses) counts[status]++;
  return counts;
}

export function bulkEvent(bulkId: string, statuses: ConversionStatus[]): WebhookEvent {
  return { type: "bulk.finished", data: { bulk_id: bulkId, total: statuses.length, counts: countStatuses(statuses) } };
}

export function webhookSecret(instanceSecret: string, accountId: string): string {
  return `whsec_${deriveKey(instanceSecret, `webhooks ${accountId}`).toBase64()}`;
}

/** Completes "webhook_url must be …", unless the URL may be called. An entry with no port allows every port. */
export function webhookUrlProblem(text: string, allowedHosts: readonly string[]): string | undefined {
  const url = URL.parse(text);
  if (!url || !["http:", "https:"].includes(url.protocol)) return "an http or https URL";
  if (url.username || url.password) return "a URL without a name and password; check the signature instead";
  const port = url.port || (url.protocol === "https:" ? "443" : "80");
  const names = [url.hostname, `${url.hostname}:${port}`];
  if (allowedHosts.some((entry) => names.includes(entry.toLowerCase()))) return undefined;
  return `on a host that the operator lists in webhooks.allowed_hosts, and ${url.host} is not there`;
}
