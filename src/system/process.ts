import { readdirSync, readFileSync } from "node:fs";
import type { FileSink } from "bun";
import { MB } from "../core/units";

const STDERR_KEPT = 16_384;
const MEMORY_CHECK_MS = 200;

export type ProcessSpec = {
  command: readonly string[];
  /** The whole environment: nothing is inherited. */
  env: Record<string, string>;
  cwd?: string;
  /** With `text`, such as a password, standard input gets that and is then closed. "pipe" keeps it open. */
  stdin?: { text: string } | "pipe";
  /** The process and its descendants are killed once together they hold more than this. */
  memoryMb?: number;
};

export type Exit = {
  /** 128 plus the signal's number for a killed process, as in a shell. */
  code: number;
  /** The last part of its standard error. */
  stderr: string;
  outOfMemory: boolean;
};

export type Child = {
  pid: number;
  stdin: FileSink | undefined;
  stdout: ReadableStream<Uint8Array>;
  /** Resolves once the process has ended and its group has been killed. */
  exited: Promise<Exit>;
  /** Signals the whole process group. Default: SIGKILL. */
  kill(signal?: NodeJS.Signals): void;
};

/** The memory that a process and its descendants hold. Mapped files do not count, since the kernel can drop those. */
export function residentMb(pid: number): number {
  let total = 0;
  try {
    const status = readFileSync(`/proc/${pid}/status`, "latin1");
    for (const [, kilobytes] of status.matchAll(/^Rss(?:Anon|Shmem):\s+(\d+)/gm)) {
      total += (Number(kilobytes) * 1024) / MB;
    }
    for (const thread of readdirSync(`/proc/${pid}/task`)) {
      const children = readFileSync(`/proc/${pid}/task/${thread}/children`, "latin1");
      for (const child of children.split(" ")) if (child) total += residentMb(Number(child));
    }
  } catch {
    // It ended while being measured.
  }
  return total;
}

async function tail(stream: ReadableStream<Uint8Array>): Promise<string> {
  const decoder = new TextDecoder();
  let text = "";
  for await (const chunk of stream) text = (text + decoder.decode(chunk, { stream: true })).slice(-STDERR_KEPT);
  return text;
}

/** The only place that starts a process. Each gets its own group, so that no grandchild outlives it. */
export function startProcess(spec: ProcessSpec): Child {
  const child = Bun.spawn([...spec.command], {
    env: spec.env,
    cwd: spec.cwd ?? "/",
    detached: true,
    stdin: spec.stdin === "pipe" ? "pipe" : spec.stdin ? new Blob([spec.stdin.text]) : "ignore",
    stdout: "pipe",
    stderr: "pipe",
  });

  let ended = false;
  const kill = (signal: NodeJS.Signals = "SIGKILL"): void => {
    try {
      if (!ended) process.kill(-child.pid, signal);
    } catch {
      // The group is already empty.
    }
  };

  // An address-space limit would stop Bun and LibreOffice, which reserve far more than they touch.
  let outOfMemory = false;
  const { memoryMb } = spec;
  const watchdog = memoryMb
    ? setInterval(() => {
        outOfMemory ||= residentMb(child.pid) > memoryMb;
        if (outOfMemory) kill();
      }, MEMORY_CHECK_MS).unref()
    : undefined;

  const stderr = tail(child.stderr);
  const exited = child.exited.then(async (code): Promise<Exit> => {
    clearInterval(watchdog);
    kill();
    ended = true;
    return { code, stderr: await stderr, outOfMemory };
  });

  const stdin = spec.stdin === "pipe" ? (child.stdin as FileSink) : undefined;
  return { pid: child.pid, stdin, stdout: child.stdout, exited, kill };
}
