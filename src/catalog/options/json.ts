import { parseToSafeDepth } from "../../core/json-depth";

// An option's value is always a string, a number or a boolean. One with a structure is kept as JSON text.

export const isJsonObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** The parts of a declaration for an option in JSON. `problemOf` gets undefined for text that is not JSON. */
export function jsonValue(problemOf: (value: unknown) => string | undefined) {
  function check(text: string): string | undefined {
    let value: unknown;
    try {
      value = parseToSafeDepth(text);
    } catch {
      return problemOf(undefined);
    }
    return problemOf(value);
  }
  return { type: "string", takesJson: true, check } as const;
}
