import { basename, join, resolve } from "node:path";
import type { Command } from "commander";
import type { TaskFile } from "../../app/runner";
import { fullCatalog } from "../../catalog/catalog";
import { splitExtension } from "../../catalog/formats";
import { INPUT_PASSWORD } from "../../catalog/options/passwords";
import { STEP_KINDS, stepGathers } from "../../catalog/steps";
import type { GivenStep } from "../../catalog/steps/accept";
import { wrongUsage } from "../usage";
import { type StepsAndAssets, withAssets } from "./assets";
import { destinationOfEach, destinationOfGathered, namesFile } from "./destinations";
import type { RunFlags, StepFlags } from "./flags";
import { isFolder, listInputs, screenInputs, type TypedInput, withoutRepeats } from "./inputs";
import { interruptibly } from "./interrupt";
import { checkJobFlags, type Job, runBatch } from "./jobs";
import { jobJson } from "./report";
import { checkedPassword, readOptions, readPasswords, readSteps } from "./request";
import { checkSteps, requireSuited, shapeOf, withOptions, withTarget } from "./step-list";

// `run`, and the command of each step, which is `run` with that one step.

/** A lone folder's files are named by their paths inside it. Beside other inputs, they also keep the folder's name. */
function gatheredName({ relative, folder }: TypedInput, isOnlyPath: boolean): string {
  return folder === undefined || isOnlyPath ? relative : join(basename(resolve(folder)), relative);
}

async function run(given: GivenStep[], paths: string[], flags: StepFlags, command: Command): Promise<void> {
  const { output, preserveMetadata = false } = flags;
  const { [INPUT_PASSWORD.key]: givenPassword, ...options } = await readOptions(command, flags);
  const sharedPassword = givenPassword === undefined ? undefined : checkedPassword(command, givenPassword);
  const gathers = given.some(({ op }) => stepGathers({ op: String(op) }));
  const outputFile = namesFile(output, stepGathers({ op: String(given.at(-1)?.op) })) ? output : undefined;
  const outputFormat = splitExtension(outputFile ?? "").format;
  checkJobFlags(command, flags, outputFile !== undefined);
  if (outputFile !== undefined && !gathers && (paths.length > 1 || paths.some(isFolder))) {
    wrongUsage(
      command,
      `${outputFile} names one file, but each input has its own result. End -o with "/" for a folder.`,
    );
  }

  const catalog = fullCatalog();
  const steps = checkSteps(command, catalog, withTarget(withOptions(command, given, options), outputFormat));
  // A step that takes files of any type is there to keep them all, the hidden and the empty ones too.
  const takesAnyFile = STEP_KINDS.some((kind) => kind.op === steps[0]?.op && kind.plan(undefined, {}));
  const listed = listInputs(paths, { output, includeHidden: takesAnyFile });
  const inputs = gathers ? listed : withoutRepeats(listed);
  const passwords = await readPasswords(command, flags, inputs);

  function fileOf(input: TypedInput): TaskFile {
    const { path, mime } = input;
    const name = gathers ? gatheredName(input, paths.length === 1) : basename(path);
    return { path, name, mime, password: passwords.get(resolve(path)) ?? sharedPassword };
  }

  function jobOf(first: TypedInput, files: TypedInput[], work: StepsAndAssets): Job {
    const shape = shapeOf(catalog, steps, first);
    if (outputFormat && shape.format && outputFormat !== shape.format) {
      wrongUsage(command, `The result is a ${shape.format} file, so it cannot be named ${outputFile}.`);
    }
    const task = { kind: "steps" as const, inputs: files.map(fileOf), ...work, preserveMetadata };
    if (outputFile !== undefined) return { task, destination: { file: outputFile } };
    if (gathers) return { task, destination: destinationOfGathered(first, paths, output, shape) };
    return { task, destination: destinationOfEach(first, paths, output, shape) };
  }

  await interruptibly(async (signal) => {
    const work = await withAssets(steps, flags.asset ?? [], output, { command, flags, signal, mayBeEmpty: true });
    const check = (input: TypedInput): void => requireSuited(catalog, steps, input);
    const { taken, refused } = await screenInputs(inputs, { command, flags, signal, mayBeEmpty: takesAnyFile, check });
    const jobs: Job[] = [];
    if (!gathers) {
      for (const input of taken) jobs.push(jobOf(input, [input], work));
    } else if (taken[0] && !refused.some(({ status }) => status === "failed")) {
      jobs.push(jobOf(taken[0], taken, work));
    }
    await runBatch({ jobs, refused, purpose: `that ${steps[0]?.op} takes`, toJson: jobJson }, flags, command, signal);
  });
}

export function runOneStep(op: string, paths: string[], flags: StepFlags, command: Command): Promise<void> {
  return run([{ op }], paths, flags, command);
}

export async function runChain(paths: string[], flags: RunFlags, command: Command): Promise<void> {
  return run(await readSteps(command, flags.steps), paths, flags, command);
}
