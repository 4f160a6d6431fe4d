import { setTimeout as sleep } from "node:timers/promises";

/** Runs a chore now, and again after each pause. The returned function stops it and waits for it. */
export function repeat(
  pauseMs: number,
  chore: (signal: AbortSignal) => Promise<void>,
  onError: (error: unknown) => void,
): () => Promise<void> {
  const controller = new AbortController();
  const { signal } = controller;
  const loop = (async () => {
    while (!signal.aborted) {
      await chore(signal).catch(onError);
      await sleep(pauseMs, undefined, { signal }).catch(() => undefined);
    }
  })();
  return () => {
    controller.abort();
    return loop;
  };
}
