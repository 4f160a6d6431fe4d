import { InvalidArgumentError } from "commander";

/** Parses an option such as `a,b`, whose items must be among `valid`. */
export function listOf<Item extends string>(valid: readonly Item[]): (text: string) => Item[] {
  return (text) =>
    text.split(",").map((name) => {
      const item = valid.find((item) => item === name.trim());
      if (!item) throw new InvalidArgumentError(`Choose from ${valid.join(", ")}.`);
      return item;
    });
}
