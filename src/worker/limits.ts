import type { RunContext } from "../catalog/engine";
import { asConvertdError, ConvertdError } from "../core/errors";
import type { Family } from "../core/families";
import type { ByteRange } from "../core/file-source";
import { SECOND_MS } from "../core/units";
import { isNearlyFull, requireRoom } from "../system/scratch";
import type { StepRunner } from "./context";

const MAX_TIMER_MS = 2 ** 31 - 1;
const MAX_MESSAGE_LENGTH = 1000;

type Deadline = {
  signal: AbortSignal;
  extend(seconds: number): void;
  setPaused(isPaused: boolean): void;
  clear(): void;
};

/** A scan that calls `onStart` once it has had its wait in the scanner's queue. */
export type QueuedScan = (path: string, part?: ByteRange, onStart?: () => void) => Promise<void>;

function startDeadline(family: Family, timeoutSeconds: number): Deadline {
  const controller = new AbortController();
  let started = performance.now();
  let pausedAt: number | undefined;
  let isCleared = false;
  let allowed = 0;
  let timer: Timer | undefined;
  function expire(): void {
    const message = `The conversion took longer than ${Math.round(allowed * 100) / 100} s. The server's limit is workers.${family}.timeout_seconds.`;
    controller.abort(new ConvertdError("timeout", message));
  }
  function extend(seconds: number): void {
    if (seconds > 0) allowed += seconds;
    clearTimeout(timer);
    if (pausedAt !== undefined || isCleared) return;
    timer = setTimeout(expire, Math.min(MAX_TIMER_MS, Math.max(0, started + allowed * SECOND_MS - performance.now())));
  }
  function setPaused(isPaused: boolean): void {
    const now = performance.now();
    started += now - (pausedAt ?? now);
    pausedAt = isPaused ? now : undefined;
    extend(0);
  }
  function clear(): void {
    isCleared = true;
    clearTimeout(timer);
  }
  extend(timeoutSeconds);
  return { signal: controller.signal, extend, setPaused, clear };
}

/** Stops the clock while all of an engine's scans wait in the queue, because that time is other people's. */
function scanOffTheClock(scan: QueuedScan, deadline: Deadline): RunContext["scan"] {
  const scans = { waiting: 0, running: 0 };
  function count(state: keyof typeof scans, change: number): void {
    scans[state] += change;
    deadline.setPaused(scans.waiting > 0 && scans.running === 0);
  }
  return (path, part) => {
    let state: keyof typeof scans = "waiting";
    function onStart(): void {
      state = "running";
      count("running", 1);
      count("waiting", -1);
    }
    count("waiting", 1);
    return scan(path, part, onStart).finally(() => count(state, -1));
  };
}

/** An engine's words may name our working files, and may be of any length. */
export function presentable(message: string, scratchRoot: string): string {
  const path = new RegExp(`${RegExp.escape(scratchRoot)}[^\\s"':]*`, "g");
  return message.replace(path, "the file").replaceAll("\0", "").slice(0, MAX_MESSAGE_LENGTH).toWellFormed();
}

function explainFailure(error: unknown, workDir: string, scratchRoot: string): ConvertdError {
  const known = asConvertdError(error);
  if (!known) {
    return new ConvertdError("engine_failed", "The converter failed. The server's log says why.", { cause: error });
  }
  // With room on the real disk, it was the sandbox's own small /tmp that filled up.
  if (known.code === "storage_unavailable" && !isNearlyFull(workDir)) {
    return new ConvertdError("limit_exceeded", "The engine ran out of temporary space.");
  }
  return new ConvertdError(known.code, presentable(known.message, scratchRoot), known.details);
}

/** Runs an engine within its family's time limit. Throws the signal's reason, or a ConvertdError fit to show. */
export async function withinLimits<Result>(
  { engines, scratch }: Pick<StepRunner, "engines" | "scratch">,
  family: Family,
  context: Omit<RunContext, "extendTimeout" | "fetch" | "scan"> & { scan: QueuedScan },
  work: (context: Omit<RunContext, "fetch">) => Promise<Result>,
): Promise<Result> {
  const { workDir } = context;
  context.signal.throwIfAborted();
  requireRoom(workDir);
  const deadline = startDeadline(family, engines.timeoutSeconds(family));
  const signal = AbortSignal.any([context.signal, deadline.signal]);
  try {
    const scan = scanOffTheClock(context.scan, deadline);
    const result = await work({ ...context, signal, scan, extendTimeout: deadline.extend });
    requireRoom(workDir);
    return result;
  } catch (error) {
    signal.throwIfAborted();
    requireRoom(workDir);
    throw explainFailure(error, workDir, scratch.root);
  } finally {
    deadline.clear();
  }
}
