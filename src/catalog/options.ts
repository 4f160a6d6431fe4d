import { ConvertdError } from "../core/errors";
import type { OptionValue, OptionValues } from "../core/records";
import { nearest, quoted } from "../core/spelling";
import type { OptionSpec, Preset, Route } from "./route";
import { ROUTES } from "./routes";

const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)$/;

function invalid(key: string, expected: string): ConvertdError {
  return new ConvertdError("invalid_value", `${key} must be ${expected}.`, { field: `options.${key}` });
}

/** Takes a value in any obvious spelling: 90 and "90", true and "true". */
export function parseOption(spec: OptionSpec, given: unknown): OptionValue {
  const text = ["string", "number", "boolean"].includes(typeof given) ? String(given) : undefined;
  const word = text?.trim().toLowerCase() ?? "";
  switch (spec.type) {
    case "integer":
    case "number": {
      const value = typeof given === "number" || DECIMAL.test(word) ? Number(word) : Number.NaN;
      if (value >= spec.min && value <= spec.max && (spec.type === "number" || Number.isInteger(value))) return value;
      throw invalid(spec.key, `${spec.type === "integer" ? "an integer" : "a number"} from ${spec.min} to ${spec.max}`);
    }
    case "enum":
      if (spec.values.includes(word)) return word;
      throw invalid(spec.key, `one of ${spec.values.join(", ")}`);
    case "boolean":
      if (word === "true" || word === "false") return word === "true";
      throw invalid(spec.key, "true or false");
    case "string": {
      if (text === undefined || typeof given === "boolean") throw invalid(spec.key, "a string");
      const problem = spec.check(text);
      if (problem) throw invalid(spec.key, problem);
      return text;
    }
  }
}

function refuseOption(route: Route, key: string): ConvertdError {
  const keys = route.options.map((option) => option.key);
  const valid = keys.length > 0 ? `Its options are ${keys.join(", ")}.` : "It takes no options.";
  const field = `options.${key.slice(0, 80)}`;
  if (ROUTES.some((other) => other.options.some((option) => option.key === key))) {
    const message = `${key} does not apply to this conversion to ${route.target}. ${valid}`;
    return new ConvertdError("not_applicable", message, { field });
  }
  const guess = nearest(key, keys);
  const message = `This conversion has no option ${quoted(key)}${guess ? `; did you mean ${guess}?` : "."} ${valid}`;
  return new ConvertdError("unknown_option", message, { field });
}

export type AcceptedOptions = { options: OptionValues; secrets: OptionValues };

/** Validates a request's options. A null value counts as not given. */
export function acceptOptions(route: Route, given: Record<string, unknown>, paid: boolean): AcceptedOptions {
  const options: Record<string, OptionValue> = {};
  const secrets: Record<string, OptionValue> = {};
  for (const [key, value] of Object.entries(given)) {
    const spec = route.options.find((option) => option.key === key);
    if (!spec) throw refuseOption(route, key);
    if (value === null || value === undefined) continue;
    if (spec.proOnly && !paid) {
      throw new ConvertdError("pro_option", `${key} needs the Pro or Max tier.`, { field: `options.${key}` });
    }
    (spec.secret ? secrets : options)[key] = parseOption(spec, value);
  }
  return { options, secrets };
}

/** What the converter gets: defaults, overridden by the preset, overridden by the request. */
export function resolveOptions(route: Route, preset: Preset, accepted: OptionValues): OptionValues {
  const defaults = route.options.flatMap((spec) =>
    spec.default === undefined ? [] : [[spec.key, parseOption(spec, spec.default)]],
  );
  const resolved: OptionValues = { ...Object.fromEntries(defaults), ...preset.params, ...accepted };
  const fault = route.check?.(resolved);
  if (fault) throw invalid(fault.key, fault.problem);
  return resolved;
}
