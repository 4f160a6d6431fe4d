/** Callers that arrive while a flush is running share the next one, which starts after their writes. */
export function groupFlush(flush: () => Promise<void>): () => Promise<void> {
  let running: Promise<unknown> = Promise.resolve();
  let waiting: Promise<void> | undefined;
  return () => {
    waiting ??= running.then(() => {
      waiting = undefined;
      return flush();
    });
    running = waiting.catch(() => undefined);
    return waiting;
  };
}
