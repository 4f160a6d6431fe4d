import { SECOND_MS } from "./units";

/** Every family keeps room for quick jobs, so that they need not wait for long ones. */
export type WorkClass = "quick" | "long";

const QUICK_ESTIMATE_MS = 2 * SECOND_MS;

/** A job that was expected to be quick counts as long once it has run for this long. It allows for a cold engine. */
export const QUICK_LIMIT_MS = 5 * SECOND_MS;

export function workClassOf(estimateMs: number): WorkClass {
  return estimateMs <= QUICK_ESTIMATE_MS ? "quick" : "long";
}
