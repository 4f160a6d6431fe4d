import { type Command, InvalidArgumentError } from "commander";
import { printable } from "./output";

export function configPathOf(command: Command): string | undefined {
  return command.optsWithGlobals<{ config?: string }>().config;
}

/** Ends the command with exit code 2. */
export function wrongUsage(command: Command, message: string): never {
  return command.error(`error: ${printable(message)}`);
}

/** Parses an option such as `a,b`, whose items must be among `valid`. */
export function listOf<Item extends string>(valid: readonly Item[]): (text: string) => Item[] {
  return (text) =>
    text.split(",").map((name) => {
      const item = valid.find((item) => item === name.trim());
      if (!item) throw new InvalidArgumentError(`Choose from ${valid.join(", ")}.`);
      return item;
    });
}
