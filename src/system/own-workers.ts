import { mkdirSync } from "node:fs";
import { join } from "node:path";
import type { EngineWarning, WarningCode } from "../core/warnings";
import { answerRequests } from "./answer-requests";
import type { EngineContext, WarmSettings } from "./engine-context";
import { ownProgram } from "./platform";
import type { Launch } from "./sandbox";
import { createWarmPool, type Spare, type WarmPool } from "./warm-pool";

// Our own code parses users' bytes only in sandboxed copies of this executable. This is both sides of that.

/** Where a worker's progress and warnings go. */
export type Reporter = {
  progress(fraction: number): void;
  warn(code: WarningCode, message: string): void;
};

export type WorkerEvent = { progress: number } | { warning: EngineWarning };

export function relayTo(reporter: Reporter): (event: WorkerEvent) => void {
  return (event) => {
    if ("progress" in event) reporter.progress(event.progress);
    else reporter.warn(event.warning.code, event.warning.message);
  };
}

/** Warm copies of this executable, each started as `NAME-worker`. src/main.ts says what that runs. */
export function ownWorkers(
  name: string,
  context: EngineContext,
  settings: WarmSettings,
  extra: Pick<Launch, "read" | "env"> = {},
  spare?: Spare,
): WarmPool {
  const { command, read } = ownProgram();
  const pool = createWarmPool({
    name: `The ${name} engine`,
    launcher: context.launcher,
    scratch: context.scratch,
    jobsPerWorker: settings.jobs_per_worker,
    idleSeconds: settings.idle_seconds,
    spare,
    launch: ({ home }) => ({
      command: [...command, `${name}-worker`],
      read: [...read, ...(extra.read ?? [])],
      // Unpacked libraries, the font cache and libvips's spill files then go when the worker does.
      // Without the arena limit, glibc keeps what each of libvips's threads has freed.
      env: { HOME: home, TMPDIR: home, MALLOC_ARENA_MAX: "2", ...extra.env },
    }),
  });
  context.onPool?.(pool);
  return pool;
}

/** The paths that a sandboxed function works with. All of them are emptied after the call. */
type WorkerPaths = {
  /** The first of `inputs`. */
  input: string;
  inputs: string[];
  /** Where to write one result. */
  output: string;
  /** Where to write several results, as plain files with no folders. It exists if the caller asked for them. */
  outputFolder: string;
  /** For working files. */
  folder: string;
};

export type WorkerJob = WorkerPaths & Reporter;

/** The server's paths. Without `output` or `outputFolder`, only the function's value comes back. */
export type CallFiles = { input: string | readonly string[]; output?: string; outputFolder?: string };

type Request = WorkerPaths & { name: string; args: unknown };

type SandboxedFunction = (job: WorkerJob, args: never) => Promise<unknown>;

type ArgsOf<Called> = Called extends (job: never, args: infer Args) => unknown ? Args : never;

/** Calls one of a worker's functions. Its arguments and its value travel as JSON. */
export type CallInSandbox<Functions extends Record<keyof Functions, SandboxedFunction>> = <
  Name extends keyof Functions & string,
>(
  name: Name,
  caller: Reporter & { signal: AbortSignal },
  files: CallFiles,
  args: ArgsOf<Functions[Name]>,
) => Promise<Awaited<ReturnType<Functions[Name]>>>;

/** The server's side. It needs only the type of the worker's functions, and so loads none of their code. */
export function callerOf<Functions extends Record<keyof Functions, SandboxedFunction>>(
  pool: WarmPool,
): CallInSandbox<Functions> {
  return (name, caller, files, args) =>
    pool.use(caller.signal, async (worker) => {
      const inputs = [files.input].flat().map((path, position) => worker.give(path, `input-${position}`));
      const request: Request = {
        name,
        args,
        input: inputs[0] ?? "",
        inputs,
        output: join(worker.outbox, "output"),
        outputFolder: join(worker.outbox, "outputs"),
        folder: worker.outbox,
      };
      if (files.outputFolder) mkdirSync(request.outputFolder);
      const result = await worker.call<never, WorkerEvent>(request, relayTo(caller));
      if (files.output) worker.take("output", files.output);
      if (files.outputFolder) worker.takeFolder("outputs", files.outputFolder);
      return result;
    });
}

/** The worker's side. It answers calls until its input closes. */
export function serveFunctions(functions: Record<string, SandboxedFunction>): Promise<void> {
  return answerRequests<Request, WorkerEvent>(async ({ name, args, ...paths }, emit) => {
    const job: WorkerJob = {
      ...paths,
      progress: (progress) => emit({ progress }),
      warn: (code, message) => emit({ warning: { code, message } }),
    };
    return functions[name]?.(job, args as never);
  });
}
