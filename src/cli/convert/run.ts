import type { Command } from "commander";
import PQueue from "p-queue";
import type { FileConverter } from "../../app/local";
import { configPathOf } from "../admin";
import { openApi } from "./api";
import { apiKey, type ConvertFlags, wrongUsage } from "./command";
import { statOf } from "./inputs";
import { interruptibly } from "./interrupt";
import { failed, type Outcome } from "./outcome";
import { type Job, namesOneFile, planJobs } from "./plan";
import { publish } from "./publish";
import { openRemote } from "./remote";
import { openReport } from "./report";
import { checkWanted, readWanted } from "./request";

function checkOutput(command: Command, paths: string[], output: string | undefined): void {
  if (output === undefined) return;
  if (output === "" || output === "-") wrongUsage(command, "-o takes the path of a file or a folder.");
  if (!namesOneFile(paths, output) && statOf(output)?.isDirectory() === false) {
    wrongUsage(command, `${output} is a file, but these inputs need -o to name a folder.`);
  }
}

export async function runConvert(paths: string[], flags: ConvertFlags, command: Command): Promise<void> {
  const key = flags.server ? apiKey(command) : "";
  checkOutput(command, paths, flags.output);
  const wanted = await readWanted(command, flags);
  const { jobs, settled } = await planJobs(paths, wanted.target, flags.output);
  checkWanted(
    command,
    wanted,
    jobs.map(({ mime }) => mime),
  );

  using report = openReport(jobs.length + settled.length, flags.json ?? false);
  function settle(outcome: Outcome): void {
    if (outcome.status === "failed") process.exitCode = 1;
    report.outcome(outcome);
  }
  settled.forEach(settle);
  if (jobs.length === 0) {
    if (!process.exitCode) report.note(`Found no file to convert to ${wanted.target}.`);
    process.exitCode = 1;
    return;
  }

  async function run(converter: FileConverter, { input, output, mime }: Job, signal: AbortSignal): Promise<void> {
    if (signal.aborted) return;
    const progress = (fraction: number): void => report.progress(input, fraction);
    const request = { ...wanted, sourceMime: mime };
    try {
      progress(0);
      const warnings = await publish(output, flags.force ?? false, (destination) =>
        converter.convert({ input, destination, request, signal, progress }),
      );
      settle({ input, status: "completed", output, warnings, error: null });
    } catch (error) {
      if (!signal.aborted) settle(failed(input, error));
    }
  }

  await interruptibly(async (signal) => {
    await using converter = flags.server
      ? openRemote(openApi(flags.server, key, report.note), signal, report.note)
      : await (await import("../../app/local")).openLocal(configPathOf(command), report.note);
    const queue = new PQueue({ concurrency: converter.parallel });
    await queue.addAll(jobs.map((job) => () => run(converter, job, signal)));
  });
}
