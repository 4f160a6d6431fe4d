import { join } from "node:path";
import type { Task } from "../../catalog/task";
import { ownProgram } from "../../system/platform";
import { createWarmPool } from "../../system/warm-pool";
import type { ConverterContext, WarmSettings } from "../context";
import type { Fonts } from "./fonts";
import type { Steps } from "./worker";

/** What a step gets inside the sandboxed worker. `folder` is writable, and emptied afterwards. */
export type StepJob = {
  input: string;
  output: string;
  folder: string;
  progress(fraction: number): void;
  warn(code: string, message: string): void;
};

export type StepRequest = { name: keyof Steps; input: string; output: string; folder: string; args: unknown };

export type StepEvent = { progress: number } | { warning: { code: string; message: string } };

type ArgsOf<Step> = Step extends (job: StepJob, args: infer Args) => unknown ? Args : never;

/** Runs our own parsing of a user's bytes in the sandbox. Without an `output`, only the step's result comes back. */
export type RunStep = <Name extends keyof Steps>(
  name: Name,
  task: Pick<Task, "signal" | "progress" | "warn">,
  files: { input: string; output?: string },
  args: ArgsOf<Steps[Name]>,
) => Promise<Awaited<ReturnType<Steps[Name]>>>;

export function createStepRunner(
  context: ConverterContext,
  settings: WarmSettings,
  fonts: Fonts,
): { runStep: RunStep; close(): Promise<void> } {
  const { command, read } = ownProgram();
  const pool = createWarmPool({
    name: "The document engine",
    launcher: context.launcher,
    scratch: context.scratch,
    jobsPerWorker: settings.jobs_per_worker,
    idleSeconds: settings.idle_seconds,
    launch: ({ home }) => ({
      command: [...command, "document-worker"],
      read: [...read, ...fonts.read],
      env: { HOME: home, TMPDIR: home, MALLOC_ARENA_MAX: "2", ...fonts.env },
    }),
  });

  const runStep: RunStep = (name, task, files, args) =>
    pool.use(task.signal, async (worker) => {
      const input = worker.give(files.input, "input");
      const request: StepRequest = { name, input, output: join(worker.outbox, "output"), folder: worker.outbox, args };
      const result = await worker.call<never, StepEvent>(request, (event) => {
        if ("progress" in event) task.progress(event.progress);
        else task.warn(event.warning.code, event.warning.message);
      });
      if (files.output) worker.take("output", files.output);
      return result;
    });
  return { runStep, close: pool.close };
}
