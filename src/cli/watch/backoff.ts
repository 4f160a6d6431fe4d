import { SECOND_MS } from "../../core/units";

/** A wait that doubles with each failure in a row. */
export type Backoff = { isOver(): boolean; fail(): void; reset(): void };

export function createBackoff(firstSeconds: number, longestSeconds: number): Backoff {
  let seconds = firstSeconds;
  let until = 0;
  const isOver = (): boolean => performance.now() >= until;
  return {
    isOver,
    fail() {
      // Failures that come together have one cause, and count once.
      if (!isOver()) return;
      until = performance.now() + Math.min(seconds, longestSeconds) * SECOND_MS;
      seconds *= 2;
    },
    reset() {
      seconds = firstSeconds;
      until = 0;
    },
  };
}
