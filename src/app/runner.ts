import type { ConversionRequest } from "../catalog/catalog";
import type { FileFacts } from "../core/facts";
import type { Step, Warning } from "../core/records";

// What a command asks for, whether the engines are on this machine or behind a server.

/** One of the user's files. `name` is what the steps call it, and may hold folders. */
export type TaskFile = { path: string; name: string; mime: string; password?: string };

export type ConversionTask = { kind: "conversion"; inputs: [TaskFile]; assets: TaskFile[]; request: ConversionRequest };

export type StepsTask = {
  kind: "steps";
  inputs: TaskFile[];
  assets: TaskFile[];
  /** As the user gave them, with their passwords. */
  steps: Step[];
  preserveMetadata: boolean;
};

export type Task = ConversionTask | StepsTask;

/** The job that does what a conversion does. */
export function asStepsTask(task: Task): StepsTask {
  if (task.kind === "steps") return task;
  const { target, preset, options, preserveMetadata = false } = task.request;
  const step = { ...options, op: "convert", to: target, preset } as Step;
  return { kind: "steps", inputs: task.inputs, assets: task.assets, steps: [step], preserveMetadata };
}

export type Result = {
  /** It may hold folders, and is untrusted: it comes from an archive or a server. */
  name: string;
  /** Writes it to a path that does not exist yet. */
  saveAs(path: string): Promise<void>;
};

export type Watcher = {
  signal: AbortSignal;
  progress(fraction: number): void;
  /** Is called once, if the task succeeds. The results can be saved until it returns. */
  deliver(results: Result[], warnings: Warning[]): Promise<void>;
};

export type Runner = AsyncDisposable & {
  /** How many tasks are worth having under way. */
  parallel: number;
  run(task: Task, watcher: Watcher): Promise<void>;
  readFacts(file: TaskFile, signal: AbortSignal): Promise<FileFacts>;
};
