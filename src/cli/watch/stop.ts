import { SECOND_MS } from "../../core/units";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
const GRACE_SECONDS = 10;

export type Stop = Disposable & { stopping: AbortSignal; signal: AbortSignal };

/** The first signal aborts `stopping`. A second one, or the end of the grace, aborts `signal` too. */
export function listenForStop(): Stop {
  const soft = new AbortController();
  const hard = new AbortController();
  function stop(): void {
    if (soft.signal.aborted) hard.abort();
    soft.abort();
    setTimeout(() => hard.abort(), GRACE_SECONDS * SECOND_MS).unref();
  }
  for (const name of SIGNALS) process.on(name, stop);
  return {
    stopping: soft.signal,
    signal: hard.signal,
    [Symbol.dispose]() {
      for (const name of SIGNALS) process.off(name, stop);
    },
  };
}
