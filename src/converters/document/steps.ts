import { join } from "node:path";
import type { Task } from "../../catalog/task";
import type { ConverterContext, WarmSettings } from "../context";
import { ownWorkers, relayTo, type WorkerEvent } from "../own-workers";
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
  const pool = ownWorkers("document", context, settings, fonts);

  const runStep: RunStep = (name, task, files, args) =>
    pool.use(task.signal, async (worker) => {
      const input = worker.give(files.input, "input");
      const request: StepRequest = { name, input, output: join(worker.outbox, "output"), folder: worker.outbox, args };
      const result = await worker.call<never, WorkerEvent>(request, relayTo(task));
      if (files.output) worker.take("output", files.output);
      return result;
    });
  return { runStep, close: pool.close };
}
