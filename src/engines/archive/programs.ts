import type { Task } from "../../catalog/engine";
import { ConvertdError } from "../../core/errors";
import type { EngineContext } from "../../system/engine-context";
import { findProgram } from "../../system/platform";
import { abnormalExit } from "../../system/run";
import type { Launch } from "../../system/sandbox";
import { batched } from "./bytes";
import type { Bytes } from "./entry";

export type ArchiveSettings = { max_entries: number; max_unpacked_mb: number };

export type Job = { context: EngineContext; settings: ArchiveSettings; task: Task };

/** Each engine's programs, the best first. */
const PROGRAMS = {
  bsdtar: ["bsdtar"],
  "7zz": ["7zz", "7z"],
  gzip: ["pigz", "gzip"],
  bzip2: ["lbzip2", "bzip2"],
  xz: ["xz"],
  zstd: ["zstd"],
};

export type EngineId = keyof typeof PROGRAMS;

export function installedEngines(): string[] {
  return Object.entries(PROGRAMS).flatMap(([id, names]) => (names.some((name) => findProgram(name)) ? [id] : []));
}

export function commandOf({ context }: Job, engine: EngineId, ...args: string[]): string[] {
  const name = PROGRAMS[engine].find((name) => findProgram(name)) ?? engine;
  const threads = { pigz: "-p", lbzip2: "-n" }[name];
  return [name, ...(threads ? [threads, String(context.threads())] : []), ...args];
}

export function packingFailed(stderr: string): ConvertdError {
  return new ConvertdError("engine_failed", "The archive could not be written.", { cause: stderr });
}

export type Piped = Launch & {
  feed?: Bytes;
  /** Explains an exit code other than 0. Returns nothing if it is harmless. */
  fault(stderr: string): ConvertdError | undefined;
};

/** Like `run`, for a program whose input and output are streams of bytes. */
export async function* piped({ context, task }: Job, { feed, fault, ...launch }: Piped): Bytes {
  task.signal.throwIfAborted();
  const child = context.launcher.start(feed ? { ...launch, stdin: "pipe" } : launch);
  const abort = (): void => child.kill();
  task.signal.addEventListener("abort", abort);

  async function send(chunk?: Uint8Array): Promise<boolean> {
    try {
      await (chunk ? child.stdin?.write(chunk) : child.stdin?.end());
      if (chunk) await child.stdin?.flush();
      return true;
    } catch {
      // The program stopped reading, and its exit says why.
      return false;
    }
  }
  let feedError: unknown;
  async function pump(source: Bytes): Promise<void> {
    try {
      for await (const chunk of batched(source)) if (!(await send(chunk))) break;
    } catch (error) {
      feedError = error;
      child.kill();
    }
    await send();
  }
  const fed = feed && pump(feed);

  try {
    yield* child.stdout;
    const exit = await child.exited;
    await fed;
    task.signal.throwIfAborted();
    const error =
      feedError ??
      abnormalExit(launch.command[0] ?? "", exit, context.launcher) ??
      (exit.code === 0 ? undefined : fault(exit.stderr));
    if (error) throw error;
  } finally {
    task.signal.removeEventListener("abort", abort);
    child.kill();
    await child.exited;
    await fed;
  }
}
