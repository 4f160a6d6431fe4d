import { type Command, Option } from "commander";
import type { OptionSpec } from "../../catalog/options/spec";
import { STEP_KINDS } from "../../catalog/steps";
import type { StepKind } from "../../catalog/steps/step";
import {
  addJobFlags,
  addServerFlags,
  addStepFlags,
  type ConvertFlags,
  type RunFlags,
  type ServerFlags,
  type StepFlags,
  valuesOf,
} from "./flags";

// The commands that work on files. Each lists its inputs (inputs.ts) and groups them into jobs (convert.ts, steps.ts).
// jobs.ts hands those to the engines (app/local.ts) or to a server (remote.ts), and publish.ts writes the results.

const INPUT_HELP = "files, or folders to search";
const OUTPUT_HELP = "a file for one result, or a folder (default: beside each input)";
const GATHERED_OUTPUT_HELP = "the file to write, or its folder (default: beside the first input)";

function describeOption(spec: OptionSpec): string {
  const usage = spec.secret ? `--set-file ${spec.key}=PATH` : `--set ${spec.key}=${valuesOf(spec)}`;
  const usual = spec.default === undefined ? "" : ` Default: ${spec.default}.`;
  return `  ${usage}\n      ${spec.help}${usual}${spec.required ? " Required." : ""}`;
}

function describeOptions({ op, options }: StepKind): string {
  return options.length === 0 ? "" : [`\nOptions of ${op}:`, ...options.map(describeOption)].join("\n");
}

/** A step's summary is a sentence, and a line in the list of commands is not. */
function asListEntry(summary: string): string {
  const [sentence = ""] = summary.split(/\.(?: |$)/);
  return sentence.charAt(0).toLowerCase() + sentence.slice(1);
}

function addConvertCommand(program: Command): void {
  const command = program
    .command("convert")
    .description("convert files and folders, here or on a server")
    .argument("<input...>", INPUT_HELP)
    .requiredOption("--to <format>", 'the target format; "convertd formats" lists them')
    .option("--preset <id>", "default: the target's first");
  addJobFlags(command, "a file for one input, or a folder (default: beside each input)");
  command.addOption(new Option("--skip-existing", "leave out each input whose output exists").conflicts("force"));
  command.action(async (paths: string[], flags: ConvertFlags) =>
    (await import("./convert")).convert(paths, flags, command),
  );
}

function addStepCommand(program: Command, kind: StepKind): void {
  const command = program
    .command(kind.op)
    .summary(asListEntry(kind.summary))
    .description(kind.summary)
    .argument("<input...>", INPUT_HELP)
    .addHelpText("after", () => describeOptions(kind));
  addStepFlags(command, kind.gathers ? GATHERED_OUTPUT_HELP : OUTPUT_HELP);
  command.action(async (paths: string[], flags: StepFlags) =>
    (await import("./steps")).runOneStep(kind.op, paths, flags, command),
  );
}

function addRunCommand(program: Command): void {
  const command = program
    .command("run")
    .description("run several steps in a row")
    .argument("<input...>", INPUT_HELP)
    .requiredOption("--steps <json|path>", 'a list such as [{"op":"merge"}], or a file that holds one')
    .addHelpText("after", "\n--set and --set-file name the step too, as in --set-file pack.password=PATH.");
  addStepFlags(command, OUTPUT_HELP);
  command.action(async (paths: string[], flags: RunFlags) => (await import("./steps")).runChain(paths, flags, command));
}

function addInspectCommand(program: Command): void {
  const command = program
    .command("inspect")
    .description("show what files hold: their format, pages, size in pixels, tracks and more")
    .argument("<input...>", INPUT_HELP);
  addServerFlags(command, "print one JSON object a line for each input");
  command.action(async (paths: string[], flags: ServerFlags) =>
    (await import("./inspect")).inspect(paths, flags, command),
  );
}

function addFormatsCommand(program: Command): void {
  const command = program
    .command("formats")
    .description("list what converts to what, or one file's targets, presets and options")
    .argument("[file]", "its type is detected here; it is not uploaded");
  addServerFlags(command, "print the matrix as GET /v2/formats does");
  command.action(async (file: string | undefined, flags: ServerFlags) =>
    (await import("./formats")).showFormats(file, flags, command),
  );
}

export function addFileCommands(program: Command): void {
  addConvertCommand(program);
  for (const kind of STEP_KINDS) addStepCommand(program, kind);
  addRunCommand(program);
  addInspectCommand(program);
  addFormatsCommand(program);
}
