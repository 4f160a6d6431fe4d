import type { Command } from "commander";
import PQueue from "p-queue";
import type { Runner, Task } from "../../app/runner";
import { configPathOf, wrongUsage } from "../usage";
import { openApi } from "./api";
import { apiKey, type JobFlags, type ServerFlags } from "./flags";
import { statOf } from "./inputs";
import { withPageAssets } from "./page-assets";
import { createPublisher, type Destination } from "./publish";
import { openRemote } from "./remote";
import { completed, failed, type Outcome, openReport, type Report } from "./report";

export type Job = { task: Task; destination: Destination };

/** All that a command has decided before any work starts. */
export type Batch = {
  jobs: Job[];
  /** The inputs that got no job. */
  refused: Outcome[];
  /** Whether it is no failure to have no job, because the work was done before. */
  mayBeEmpty?: boolean;
  /** Completes "Found no file …". */
  purpose: string;
  toJson(outcome: Outcome): object;
};

/** The engines of this machine or, with --server, that server. */
export async function openRunner(
  command: Command,
  flags: ServerFlags,
  report: Report,
  signal: AbortSignal,
): Promise<Runner> {
  if (flags.server) return openRemote(openApi(flags.server, apiKey(command), report.note), signal, report.note);
  const { openLocal } = await import("../../app/local");
  return openLocal(configPathOf(command), report.note);
}

/** Refuses what can be seen to be wrong before any input is read. */
export function checkJobFlags(command: Command, { server, output }: JobFlags, outputIsFile: boolean): void {
  if (server) apiKey(command);
  if (output === undefined) return;
  if (output === "" || output === "-") wrongUsage(command, "-o takes the path of a file or a folder.");
  if (!outputIsFile && statOf(output)?.isDirectory() === false) {
    wrongUsage(command, `${output} is a file, but these inputs need -o to name a folder.`);
  }
}

/** A file that was only skipped is no input, so --force may replace it. */
function pathsToKeep(jobs: Job[], refused: Outcome[]): string[] {
  const files = new Set(jobs.flatMap(({ task }) => [...task.inputs, ...task.assets]));
  const failures = refused.filter(({ status }) => status === "failed");
  return [...[...files].map(({ path }) => path), ...failures.flatMap(({ inputs }) => inputs)];
}

/** Runs the jobs side by side, writes their results, and reports each as it ends. One failure does not stop the rest. */
export async function runBatch(batch: Batch, flags: JobFlags, command: Command, signal: AbortSignal): Promise<void> {
  const { refused } = batch;
  const jobs = await withPageAssets(batch.jobs, command, flags, signal);
  using report = openReport(jobs.length + refused.length, flags.json ? batch.toJson : undefined);
  for (const outcome of refused) report.outcome(outcome);
  if (jobs.length === 0) {
    if (batch.mayBeEmpty) return;
    if (!process.exitCode) report.note(`Found no file ${batch.purpose}.`);
    process.exitCode = 1;
    return;
  }

  const publisher = createPublisher(pathsToKeep(jobs, refused), flags.force ?? false);
  await using runner = await openRunner(command, flags, report, signal);

  async function run({ task, destination }: Job): Promise<void> {
    if (signal.aborted) return;
    const inputs = task.inputs.map(({ path }) => path);
    try {
      report.progress(inputs, 0);
      if ("file" in destination) publisher.check(destination.file);
      await runner.run(task, {
        signal,
        progress: (fraction) => report.progress(inputs, fraction),
        async deliver(results, warnings) {
          const outputs = await publisher.publish(results, destination, inputs[0] ?? "", signal);
          report.outcome(completed(inputs, outputs, warnings));
        },
      });
    } catch (error) {
      if (!signal.aborted) report.outcome(failed(inputs, error));
    }
  }

  await new PQueue({ concurrency: runner.parallel }).addAll(jobs.map((job) => () => run(job)));
}
