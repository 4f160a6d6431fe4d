import type { Command } from "commander";
import { serverOption } from "./convert/command";
import type { FormatsFlags } from "./convert/matrix";

export function addFormatsCommand(program: Command): void {
  program
    .command("formats")
    .description("list what converts to what, or one file's targets, presets and options")
    .argument("[file]", "its type is detected here; it is not uploaded")
    .addOption(serverOption())
    .option("--json", "print the matrix as GET /v2/formats does")
    .action(async (file: string | undefined, flags: FormatsFlags, command: Command) =>
      (await import("./convert/matrix")).showFormats(file, flags, command),
    );
}
