import { ConvertdError } from "../core/errors";
import { lines } from "./lines";
import { type Exit, startInWorker } from "./process";

const NOT_FOUND_EXIT = 127;
const SIGXFSZ_EXIT = 128 + 25;

type Settings = { env?: Record<string, string>; stdin?: string; onLine?: (line: string) => void };

/** Starts a program from the worker, whose sandbox, limits and fonts it inherits. */
export async function runProgram(command: readonly string[], { env, stdin, onLine }: Settings = {}): Promise<Exit> {
  const [name = "", ...args] = command;
  const program = Bun.which(name);
  if (!program) return { code: NOT_FOUND_EXIT, stderr: `${name} is not installed.`, outOfMemory: false };
  const child = startInWorker({
    command: [program, ...args],
    env: { ...(process.env as Record<string, string>), ...env },
    stdin: stdin === undefined ? undefined : { text: stdin },
  });
  try {
    for await (const line of lines(child.stdout)) onLine?.(line);
  } catch (error) {
    child.kill();
    throw error;
  }
  return child.exited;
}

export function outputTooLarge(): ConvertdError {
  return new ConvertdError("limit_exceeded", "The result is larger than the server's max_output_mb limit.");
}

/** Throws for an exit that a limit, a full disk or a crash explains, whatever the input was. */
export function refuseAbnormalExit(name: string | undefined, { code, stderr }: Exit): void {
  if (code === 0) return;
  if (code === SIGXFSZ_EXIT || stderr.includes("File too large")) throw outputTooLarge();
  if (stderr.includes("No space left on device")) {
    throw new ConvertdError("storage_unavailable", "The server's disk is full.");
  }
  if (code > 128) throw new ConvertdError("engine_failed", `${name} was ended by signal ${code - 128}.`);
}
