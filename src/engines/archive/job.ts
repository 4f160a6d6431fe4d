import type { FormatId } from "../../catalog/formats";
import type { ConvertdError } from "../../core/errors";
import type { WorkerJob } from "../../system/own-workers";
import { abnormalExit } from "../../system/run";
import { type Launch, type Launcher, limitedTo, openSandbox, type ResourceLimits } from "../../system/sandbox";
import { batched } from "./bytes";
import type { Bytes } from "./entry";

// One call to the worker, and how it runs programs. A cancel or a timeout ends the worker together with its programs.

export type ArchiveSettings = { max_entries: number; max_unpacked_mb: number };

/** What the server sends with every call. */
export type Setup = { settings: ArchiveSettings; limits: ResourceLimits; threads: number };

export type Job = WorkerJob & Setup & { launcher: Launcher };

/** Describes the archive at `job.input`. */
export type Source = {
  format: FormatId;
  /** What the user calls it. It is untrusted. */
  name: string;
  password?: string;
  nameEncoding?: string;
};

/** Describes the archive to write at `job.output`. */
export type Target = { format: FormatId; password?: string };

const SMALLEST_PROGRESS_STEP = 0.005;

export async function startJob(call: WorkerJob, setup: Setup): Promise<Job> {
  // The programs inherit the worker's sandbox, so they get limits but no second one.
  const launcher = limitedTo(await openSandbox("off", []), setup.limits);
  let reported = 0;
  function progress(fraction: number): void {
    if (!(fraction >= reported + SMALLEST_PROGRESS_STEP)) return;
    reported = fraction;
    call.progress(fraction);
  }
  return { ...call, ...setup, launcher, progress };
}

export type Piped = Pick<Launch, "command" | "stdin"> & {
  /** Goes to the program's standard input. */
  feed?: Bytes;
  /** Explains an exit code other than 0. Returns nothing if it is harmless. */
  fault(stderr: string): ConvertdError | undefined;
};

/** Runs a program and yields its standard output. An error of `feed` is thrown in place of the program's own. */
export async function* piped({ launcher }: Job, { feed, fault, ...launch }: Piped): Bytes {
  const child = launcher.start(feed ? { ...launch, stdin: "pipe" } : launch);
  child.priority.lend();

  /** Without a chunk, it closes the program's input. */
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
    const error =
      feedError ??
      abnormalExit(launch.command[0] ?? "", exit, launcher) ??
      (exit.code === 0 ? undefined : fault(exit.stderr));
    if (error) throw error;
  } finally {
    child.kill();
    await child.exited;
    await fed;
  }
}
