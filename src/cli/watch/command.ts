import { type Command, InvalidArgumentError, Option } from "commander";
import { addServerFlags, collect } from "../files/flags";
import type { WatchFlags } from "./flags";

// `convertd watch`. loop.ts polls the folder (scan.ts) and waits for files to come to rest (sightings.ts). attempt.ts
// converts one, here (local.ts) or on a server (remote.ts), and close.ts gives out its results and files it away.
// Each step is first written down (journal.ts), so that the next start can go on from any point.

const MOST_SECONDS = 86_400;

function parseSeconds(text: string): number {
  const seconds = Number(text);
  if (seconds >= 0.01 && seconds <= MOST_SECONDS) return seconds;
  throw new InvalidArgumentError(`Give a number of seconds from 0.01 to ${MOST_SECONDS}.`);
}

export function addWatchCommand(program: Command): void {
  const command = program
    .command("watch")
    .description("convert each file that is put in a folder, until stopped")
    .argument("<folder>", "the folder to watch; its files move to done/ or failed/ inside it")
    .requiredOption("--out <folder>", "where the results go")
    .option("--to <format>", 'the target format; "convertd formats" lists them')
    .option("--preset <id>", "with --to; default: the target's first")
    .addOption(new Option("--steps <json|path>", "steps to run on each file, as for run").conflicts(["to", "preset"]))
    .option("--set <key=value>", "set an option; may be repeated", collect)
    .option("--set-file <key=path>", "read an option, such as a password, from a file", collect)
    .option("--asset <path>", "a file, or a folder of files, that steps use; may be repeated", collect)
    .option("--preserve-metadata", "keep author, location, camera and tag data")
    .option("--settle <seconds>", "how long a file must stay the same before it is taken", parseSeconds, 5)
    .option("--patience <seconds>", "the same, for a file that looks unfinished or fails", parseSeconds, 60)
    .option("--poll <seconds>", "the pause between two looks at the folder", parseSeconds, 1);
  addServerFlags(command, "print one JSON object a line for each file");
  command.action(async (folder: string, flags: WatchFlags) => (await import("./start")).watch(folder, flags, command));
}
