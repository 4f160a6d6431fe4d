import { basename } from "node:path";
import { ConvertdError } from "../core/errors";
import { MB } from "../core/units";
import { lines } from "./lines";
import type { Exit } from "./process";
import type { Launch, Launcher } from "./sandbox";

const SIGXFSZ_EXIT = 128 + 25;
const STDOUT_KEPT = 16 * MB;

export type Run = Launch & {
  signal?: AbortSignal;
  /** Takes standard output line by line instead of collecting it. If it throws, the program is killed. */
  onLine?(line: string): void;
};

export type RunResult = { code: number; stdout: string; stderr: string };

/** The error for an exit that the limits, a full disk or a crash explain, whatever the program was doing. */
export function abnormalExit(name: string, exit: Exit, { limits }: Launcher): ConvertdError | undefined {
  if (exit.outOfMemory) {
    const message = `The conversion needs more than ${limits.memoryMb} MB of memory, the server's memory_mb limit.`;
    return new ConvertdError("limit_exceeded", message);
  }
  if (exit.code === SIGXFSZ_EXIT || (exit.code !== 0 && exit.stderr.includes("File too large"))) {
    const message = `The result is larger than ${limits.fileSizeMb} MB, the server's max_output_mb limit.`;
    return new ConvertdError("limit_exceeded", message);
  }
  // ffmpeg exits with 0 when it is only its last write that fails.
  if ((exit.code === 0 ? /: No space left on device$/m : /No space left on device/).test(exit.stderr)) {
    return new ConvertdError("storage_unavailable", "The server's disk is full.");
  }
  const killed = exit.code > 128 && exit.code < 160;
  if (killed || (exit.code !== 0 && exit.stderr.startsWith("bwrap: "))) {
    const how = killed ? `was ended by signal ${exit.code - 128}` : "could not be started";
    return new ConvertdError("engine_failed", `${name} ${how}.`, { cause: exit.stderr });
  }
  return undefined;
}

/** Runs a program to its end. Throws for an abort, a limit or a crash; an ordinary exit code is the caller's to judge. */
export async function run(launcher: Launcher, { signal, onLine, ...launch }: Run): Promise<RunResult> {
  signal?.throwIfAborted();
  const child = launcher.start(launch);
  child.priority.lend();
  const abort = (): void => child.kill();
  signal?.addEventListener("abort", abort);
  let stdout = "";
  try {
    for await (const line of lines(child.stdout)) {
      if (onLine) onLine(line);
      else stdout += `${line}\n`;
      if (stdout.length > STDOUT_KEPT) throw new ConvertdError("limit_exceeded", "The engine's report is too long.");
    }
    const exit = await child.exited;
    signal?.throwIfAborted();
    const fault = abnormalExit(basename(launch.command[0] ?? ""), exit, launcher);
    if (fault) throw fault;
    return { code: exit.code, stdout, stderr: exit.stderr };
  } finally {
    signal?.removeEventListener("abort", abort);
    child.kill();
    await child.exited;
  }
}
