import { ConvertdError } from "../../core/errors";
import type { OptionValue, OptionValues } from "../../core/records";
import { nearest, quoted } from "../../core/spelling";
import type { OptionFault, OptionSpec } from "./spec";

const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)$/;

/** The error's field is the bare key. The caller knows where in its request the options stand. */
export function invalidOption({ key, problem }: OptionFault): ConvertdError {
  return new ConvertdError("invalid_value", `${key} must be ${problem}.`, { field: key });
}

const MAX_NAME_LENGTH = 255;

/** Digits past the largest number, such as 202403, can only be a name. Any other number out of range is a mistake. */
function isName(text: string, asNumber: number, max: number): boolean {
  return text.trim() !== "" && text.length <= MAX_NAME_LENGTH && (Number.isNaN(asNumber) || asNumber > max);
}

/** A value that is nested many thousands deep overflows the stack. It gives text that is not JSON. */
function asJson(given: unknown): string {
  try {
    return JSON.stringify(given);
  } catch {
    return "";
  }
}

/** Takes a value in any obvious spelling: 90 and "90", true and "true". */
export function parseOption(spec: OptionSpec, given: unknown): OptionValue {
  const invalid = (problem: string): ConvertdError => invalidOption({ key: spec.key, problem });
  const text = ["string", "number", "boolean"].includes(typeof given) ? String(given) : undefined;
  const word = text?.trim().toLowerCase() ?? "";
  switch (spec.type) {
    case "integer":
    case "number": {
      const value = typeof given === "number" || DECIMAL.test(word) ? Number(word) : Number.NaN;
      if (value >= spec.min && value <= spec.max && (spec.type === "number" || Number.isInteger(value))) return value;
      if (spec.orName && typeof given === "string" && isName(given, value, spec.max)) return given;
      const range = `${spec.type === "integer" ? "an integer" : "a number"} from ${spec.min} to ${spec.max}`;
      throw invalid(spec.orName ? `${range}, or a name` : range);
    }
    case "enum":
      if (spec.values.includes(word)) return word;
      throw invalid(`one of ${spec.values.join(", ")}`);
    case "boolean":
      if (word === "true" || word === "false") return word === "true";
      throw invalid("true or false");
    case "string": {
      if (spec.takesJson && typeof given === "object") return parseOption(spec, asJson(given));
      if (text === undefined || (typeof given === "boolean" && !spec.takesBoolean)) throw invalid("a string");
      const problem = spec.check(text);
      if (problem) throw invalid(problem);
      return text;
    }
  }
}

export function listOptions(specs: readonly OptionSpec[]): string {
  return specs.length > 0 ? `Its options are ${specs.map(({ key }) => key).join(", ")}.` : "It takes no options.";
}

/** `owner` starts the message, as in "This conversion". */
export function unknownOption(owner: string, specs: readonly OptionSpec[], key: string): ConvertdError {
  const guess = nearest(
    key,
    specs.map((spec) => spec.key),
  );
  const message = `${owner} has no option ${quoted(key)}${guess ? `; did you mean ${guess}?` : "."} ${listOptions(specs)}`;
  return new ConvertdError("unknown_option", message, { field: key.slice(0, 80) });
}

export type AcceptedOptions = { options: OptionValues; secrets: OptionValues };

/** Validates a request's options, and sets the passwords apart. A null value counts as not given. */
export function acceptOptions(
  specs: readonly OptionSpec[],
  given: Readonly<Record<string, unknown>>,
  paid: boolean,
  refuseKey: (key: string) => ConvertdError,
): AcceptedOptions {
  const options: Record<string, OptionValue> = {};
  const secrets: Record<string, OptionValue> = {};
  for (const [key, value] of Object.entries(given)) {
    const spec = specs.find((option) => option.key === key);
    if (!spec) throw refuseKey(key);
    if (value === null || value === undefined) continue;
    if (spec.proOnly && !paid) {
      throw new ConvertdError("pro_option", `${key} needs the Pro or Max tier.`, { field: key });
    }
    (spec.secret ? secrets : options)[key] = parseOption(spec, value);
  }
  const missing = specs.find(({ key, required }) => required && !(key in options) && !(key in secrets));
  if (missing) {
    throw new ConvertdError("invalid_request", `${missing.key} is required. ${missing.help}`, { field: missing.key });
  }
  return { options, secrets };
}

/** Keeps the values that `specs` declares, and fills in the defaults of the rest. */
export function withDefaults(specs: readonly OptionSpec[], values: OptionValues): OptionValues {
  const resolved: Record<string, OptionValue> = {};
  for (const spec of specs) {
    const value = values[spec.key] ?? (spec.default === undefined ? undefined : parseOption(spec, spec.default));
    if (value !== undefined) resolved[spec.key] = value;
  }
  return resolved;
}
