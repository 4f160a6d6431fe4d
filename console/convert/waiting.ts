import { ApiError } from "../api";

/** The errors that end by themselves soon. The daily limit is not one: nobody keeps a tab open until midnight. */
const TEMPORARY_ERRORS = ["rate_limited", "conversion_rate_limited", "too_many_uploads", "queue_full"];

/** How many ms to wait before sending the request again, if waiting helps. */
export function waitFor(error: unknown): number | undefined {
  if (!(error instanceof ApiError) || !TEMPORARY_ERRORS.includes(error.code)) return undefined;
  return Math.max(1, error.retryAfter ?? 5) * 1000;
}

export function pause(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}
