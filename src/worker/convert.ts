import { join } from "node:path";
import type { Task } from "../catalog/task";
import { asConvertdError, ConvertdError } from "../core/errors";
import type { Warning } from "../core/records";
import { SECOND_MS } from "../core/units";
import { isNearlyFull, producedSize, requireRoom } from "../system/scratch";
import type { Lane } from "./context";

const MAX_WARNINGS = 20;
const MAX_TIMER_MS = 2 ** 31 - 1;

export type Work = Omit<Task, "output" | "warn" | "extendTimeout">;

export type Converted = { output: string; sizeBytes: number; warnings: Warning[] };

function startDeadline({ family, timeoutSeconds }: Lane): {
  signal: AbortSignal;
  extend(seconds: number): void;
  clear(): void;
} {
  const controller = new AbortController();
  const started = Date.now();
  let allowed = 0;
  let timer: Timer | undefined;
  function expire(): void {
    const message = `The conversion took longer than ${Math.round(allowed * 100) / 100} s. The server's limit is workers.${family}.timeout_seconds.`;
    controller.abort(new ConvertdError("timeout", message));
  }
  function extend(seconds: number): void {
    if (seconds > 0) allowed += seconds;
    clearTimeout(timer);
    timer = setTimeout(expire, Math.min(MAX_TIMER_MS, Math.max(0, started + allowed * SECOND_MS - Date.now())));
  }
  extend(timeoutSeconds);
  return { signal: controller.signal, extend, clear: () => clearTimeout(timer) };
}

/** An engine's words may name our working files, and may be of any length. */
function presentable(message: string, scratchRoot: string): string {
  const path = new RegExp(`${RegExp.escape(scratchRoot)}[^\\s"':]*`, "g");
  return message.replace(path, "the file").replaceAll("\0", "").slice(0, 1000).toWellFormed();
}

/** Runs the lane's converter within its time limit. Throws the signal's reason, or a ConvertdError fit to show. */
export async function convert(lane: Lane, work: Work, scratchRoot: string): Promise<Converted> {
  const { workDir } = work;
  const output = join(workDir, `output.${work.target}`);
  const warnings: Warning[] = [];
  function warn(code: string, text: string): void {
    const message = presentable(text, scratchRoot);
    const isNew = !warnings.some((known) => known.code === code && known.message === message);
    if (isNew && warnings.length < MAX_WARNINGS) warnings.push({ code, message });
  }

  requireRoom(workDir);
  const deadline = startDeadline(lane);
  const signal = AbortSignal.any([work.signal, deadline.signal]);
  try {
    await lane.converter.convert({ ...work, output, signal, warn, extendTimeout: deadline.extend });
    requireRoom(workDir);
    return { output, sizeBytes: producedSize(output), warnings };
  } catch (error) {
    signal.throwIfAborted();
    requireRoom(workDir);
    const known = asConvertdError(error);
    if (!known)
      throw new ConvertdError("engine_failed", "The converter failed. The server's log says why.", { cause: error });
    if (known.code === "storage_unavailable" && !isNearlyFull(workDir)) {
      throw new ConvertdError("limit_exceeded", "The engine ran out of temporary space.");
    }
    throw new ConvertdError(known.code, presentable(known.message, scratchRoot), known.details);
  } finally {
    deadline.clear();
  }
}
