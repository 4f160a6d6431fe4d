import { type Command, InvalidArgumentError, Option } from "commander";
import { printable } from "../output";

export type ConvertFlags = {
  to: string;
  output?: string;
  preset?: string;
  set?: string[];
  setFile?: string[];
  preserveMetadata?: boolean;
  server?: string;
  json?: boolean;
  force?: boolean;
};

function parseServer(text: string): string {
  const url = URL.parse(text);
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search || url.hash) {
    throw new InvalidArgumentError("Give an address such as http://127.0.0.1:8080.");
  }
  return url.href.replace(/\/+$/, "");
}

export function serverOption(): Option {
  return new Option("--server <url>", "use this server, with the key in CONVERTD_API_KEY").argParser(parseServer);
}

export function wrongUsage(command: Command, message: string): never {
  return command.error(`error: ${printable(message)}`);
}

export function apiKey(command: Command): string {
  const key = process.env.CONVERTD_API_KEY?.trim() ?? "";
  return /^[!-~]+$/.test(key) ? key : wrongUsage(command, "--server needs an API key in CONVERTD_API_KEY.");
}

const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export function addConvertCommand(program: Command): void {
  program
    .command("convert")
    .description("convert files and folders, here or on a server")
    .argument("<input...>", "files, or folders to search")
    .requiredOption("--to <format>", 'the target format; "convertd formats" lists them')
    .option("-o, --output <path>", "a file for one input, or a folder (default: beside each input)")
    .option("--preset <id>", "default: the target's first")
    .option("--set <key=value>", "set an option; may be repeated", collect)
    .option("--set-file <key=path>", "read an option, such as a password, from a file", collect)
    .option("--preserve-metadata", "keep author, location, camera and tag data")
    .addOption(serverOption())
    .option("--json", "print one JSON object a line for each input")
    .option("--force", "replace outputs that exist")
    .action(async (inputs: string[], flags: ConvertFlags, command: Command) =>
      (await import("./run")).runConvert(inputs, flags, command),
    );
}
