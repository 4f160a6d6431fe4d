import { constants } from "node:os";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** Turns Ctrl-C and its like into an abort, so that `work` can clean up, and then exits with the shell's usual code. */
export async function interruptibly(work: (signal: AbortSignal) => Promise<void>): Promise<void> {
  const controller = new AbortController();
  let exitCode = 0;
  function stop(name: (typeof SIGNALS)[number]): void {
    exitCode = 128 + constants.signals[name];
    controller.abort();
  }
  const listeners = SIGNALS.map((name) => [name, () => stop(name)] as const);
  for (const [name, listener] of listeners) process.on(name, listener);
  try {
    await work(controller.signal);
  } catch (error) {
    if (!controller.signal.aborted) throw error;
  } finally {
    for (const [name, listener] of listeners) process.off(name, listener);
  }
  if (exitCode !== 0) process.exitCode = exitCode;
}
