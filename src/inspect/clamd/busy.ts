import { setTimeout as sleep } from "node:timers/promises";
import { errnoOf, hasCode } from "../../core/errors";
import { SECOND_MS } from "../../core/units";

const FIRST_PAUSE_MS = 5;
const LONGEST_PAUSE_MS = 250;

/** Whether clamd's socket had no room for another connection. Other programs that use the same clamd can fill it. */
export function isBusy(error: unknown): boolean {
  return hasCode(error, "scanner_unavailable") && errnoOf(error.cause) === "EAGAIN";
}

/** Asks again for up to `seconds`, for as long as clamd is busy. */
export async function askWhileBusy<Reply>(
  seconds: number,
  ask: () => Promise<Reply>,
  signal?: AbortSignal,
): Promise<Reply> {
  const deadline = performance.now() + seconds * SECOND_MS;
  for (let pauseMs = FIRST_PAUSE_MS; ; pauseMs = Math.min(2 * pauseMs, LONGEST_PAUSE_MS)) {
    try {
      return await ask();
    } catch (error) {
      if (!isBusy(error) || performance.now() >= deadline) throw error;
    }
    await sleep(pauseMs * (0.5 + Math.random()));
    signal?.throwIfAborted();
  }
}
