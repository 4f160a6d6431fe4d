import { HOUR_MS, SECOND_MS } from "./units";

export const MAX_ATTEMPTS = 3;

/** How long a job waits for storage or the scanner before it fails. */
export const OUTAGE_PATIENCE_MS = HOUR_MS;

export function crashBackoffMs(attemptsUsed: number): number {
  return 500 * 4 ** Math.max(0, attemptsUsed - 1);
}

/** A short outage is noticed to be over quickly, and a long one is not hammered. */
export function outageBackoffMs(outageMs: number): number {
  return Math.min(30 * SECOND_MS, Math.max(500, Math.round(outageMs / 4)));
}
