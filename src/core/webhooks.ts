import { isHostAllowed } from "./allowed-hosts";
import { type Callback, conversionOf, type JobStatus, type JobWithOutputs } from "./records";
import { HOUR_MS, MINUTE_MS, SECOND_MS } from "./units";

/** `status` is the receiver's answer; without one, `error` says why. */
export type DeliveryAttempt = { at: number; status: number | null; error: string | null };

export function answeredAttempt(at: number, status: number): DeliveryAttempt {
  const isRedirect = status >= 300 && status < 400;
  return { at, status, error: isRedirect ? "Redirects are not followed." : null };
}

export const UNLISTED_HOST = "The host is no longer in webhooks.allowed_hosts.";

export const DELIVERY_STATUSES = ["pending", "delivered", "failed"] as const;

export type Delivery = {
  id: string;
  accountId: string;
  /** The job or the bulk. */
  subjectId: string;
  url: string;
  event: string;
  /** Fixed when the event happens, so that every attempt sends the same bytes. A callback's is its `Failure`, or null. */
  payload: string;
  /** Set while a stage of a callback is pending, and wiped after that. */
  callback: Callback | null;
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

function conversionEvent({ job, outputs }: JobWithOutputs): WebhookEvent {
  const { inputFileId, target } = conversionOf(job);
  const data = {
    id: job.id,
    status: job.status,
    bulk_id: job.bulkId,
    input_file_id: inputFileId,
    target_format: target,
    output_file_id: outputs[0]?.fileId ?? null,
    error_code: job.errorCode,
    error_message: job.errorMessage,
    warnings: job.warnings,
  };
  return { type: `conversion.${job.status}`, data };
}

function jobEvent({ job, outputs }: JobWithOutputs): WebhookEvent {
  const data = {
    id: job.id,
    status: job.status,
    tag: job.tag,
    outputs: outputs.map(({ fileId, name, mime, file }) => ({
      file_id: fileId,
      filename: name,
      mime_type: mime,
      size_bytes: file?.sizeBytes,
      sha256: file?.sha256,
    })),
    error_code: job.errorCode,
    error_message: job.errorMessage,
    warnings: job.warnings,
  };
  return { type: `job.${job.status}`, data };
}

/** The event holds no download URL, which would have expired by a late attempt. */
export function endEvent(ended: JobWithOutputs): WebhookEvent {
  return ended.job.kind === "conversion" ? conversionEvent(ended) : jobEvent(ended);
}

export function countStatuses(statuses: JobStatus[]): Record<JobStatus, number> {
  const counts = { queued: 0, scanning: 0, processing: 0, completed: 0, failed: 0, cancelled: 0 };
  for (const status of statuses) counts[status]++;
  return counts;
}

export function bulkEvent(bulkId: string, statuses: JobStatus[]): WebhookEvent {
  return { type: "bulk.finished", data: { bulk_id: bulkId, total: statuses.length, counts: countStatuses(statuses) } };
}

/** Completes "webhook_url must be …", unless the URL may be called. An entry with no port allows every port. */
export function webhookUrlProblem(text: string, allowedHosts: readonly string[]): string | undefined {
  const url = URL.parse(text);
  if (!url || !["http:", "https:"].includes(url.protocol)) return "an http or https URL";
  if (url.username || url.password) return "a URL without a name and password; check the signature instead";
  if (isHostAllowed(url, allowedHosts)) return undefined;
  return `on a host that the operator lists in webhooks.allowed_hosts, and ${url.host} is not there`;
}
