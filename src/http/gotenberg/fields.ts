import { ConvertdError, type ErrorCode } from "../../core/errors";
import { parseToSafeDepth } from "../../core/json-depth";
import type { Form } from "./route";

// Each reader gives undefined for a field that is absent or empty, so a default is written `read(…) ?? DEFAULT`.
// No message repeats a value, because it may be a secret.

type Fields = Pick<Form, "fields">;

export type Range = { min?: number; max?: number };

/** A refusal that is already in Gotenberg's terms, and is sent as it is. */
export class Refusal extends ConvertdError {
  constructor(
    readonly status: number,
    message: string,
    code: ErrorCode = "invalid_request",
  ) {
    super(code, message);
  }
}

/** `why` completes a sentence that starts with the field, as in `refuse("scale", "must be a number")`. */
export function refuse(field: string, why: string, status = 400): never {
  throw new Refusal(status, `The form field '${field}' ${why}.`);
}

/** For example, `required("url", readText(form, "url"))`. */
export function required<Value>(field: string, value: Value | undefined): Value {
  return value ?? refuse(field, "is required");
}

/** The first value, if the field is repeated. */
export function readText({ fields }: Fields, field: string): string | undefined {
  return fields.get(field)?.[0] || undefined;
}

/** Every value of a repeated field. Empty ones stay, so that positions match those of another field. */
export function readAll({ fields }: Fields, field: string): readonly string[] {
  return fields.get(field) ?? [];
}

/** A view of the form with only each field's value at `position`, for reading repeated fields that belong together. */
export function atPosition({ fields }: Fields, position: number): Fields {
  return { fields: new Map([...fields].map(([field, values]) => [field, values.slice(position, position + 1)])) };
}

const TRUE_WORDS = ["1", "t", "T", "true", "True", "TRUE"];
const FALSE_WORDS = ["0", "f", "F", "false", "False", "FALSE"];

/** Takes the spellings that Go does. */
export function readBoolean(form: Fields, field: string): boolean | undefined {
  const text = readText(form, field);
  if (text === undefined) return undefined;
  if (TRUE_WORDS.includes(text)) return true;
  return FALSE_WORDS.includes(text) ? false : refuse(field, "must be true or false");
}

function within(field: string, value: number, noun: string, { min, max }: Range): number {
  if (Number.isFinite(value) && value >= (min ?? value) && value <= (max ?? value)) return value;
  if (min !== undefined && max !== undefined) refuse(field, `must be ${noun} from ${min} to ${max}`);
  if (min !== undefined) refuse(field, `must be ${noun} of at least ${min}`);
  return refuse(field, max === undefined ? `must be ${noun}` : `must be ${noun} of at most ${max}`);
}

export function readInteger(form: Fields, field: string, range: Range = {}): number | undefined {
  const text = readText(form, field);
  if (text === undefined) return undefined;
  return within(field, /^[+-]?\d{1,15}$/.test(text) ? Number(text) : Number.NaN, "an integer", range);
}

export function readNumber(form: Fields, field: string, range: Range = {}): number | undefined {
  const text = readText(form, field);
  if (text === undefined) return undefined;
  const isDecimal = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i.test(text);
  return within(field, isDecimal ? Number(text) : Number.NaN, "a number", range);
}

const UNIT_MS: Record<string, number> = { ns: 1e-6, us: 1e-3, µs: 1e-3, μs: 1e-3, ms: 1, s: 1e3, m: 6e4, h: 3.6e6 };
const DURATION_PART = /(\d+(?:\.\d*)?|\.\d+)(ns|us|µs|μs|ms|s|m|h)/gy;

/** Reads a duration as Go writes it, such as "1m30s" or "500ms", and gives milliseconds. It may be negative. */
export function readDurationMs(form: Fields, field: string): number | undefined {
  const text = readText(form, field);
  if (text === undefined) return undefined;
  const unsigned = text.replace(/^[+-]/, "");
  if (unsigned === "0") return 0;
  const parts = [...unsigned.matchAll(DURATION_PART)];
  const total = parts.reduce((sum, [, amount, unit = ""]) => sum + Number(amount) * (UNIT_MS[unit] ?? 0), 0);
  const isWhole = parts.length > 0 && parts.map(([part]) => part).join("") === unsigned;
  if (!isWhole || !Number.isFinite(total)) refuse(field, "must be a duration, such as 500ms, 5s or 1m30s");
  return text.startsWith("-") ? -total : total;
}

/** The choices are matched exactly, as Gotenberg matches them. */
export function readChoice<const Choice extends string>(
  form: Fields,
  field: string,
  choices: readonly Choice[],
): Choice | undefined {
  const text = readText(form, field);
  if (text === undefined) return undefined;
  return choices.find((choice) => choice === text) ?? refuse(field, `must be one of ${choices.join(", ")}`);
}

/** JSON's null counts as not given. */
export function readJson(form: Fields, field: string): unknown {
  const text = readText(form, field);
  if (text === undefined) return undefined;
  try {
    return parseToSafeDepth(text) ?? undefined;
  } catch {
    return refuse(field, "must be valid JSON");
  }
}

export function readJsonObject(form: Fields, field: string): Record<string, unknown> | undefined {
  const value = readJson(form, field);
  if (value === undefined) return undefined;
  if (typeof value !== "object" || Array.isArray(value)) refuse(field, "must be a JSON object");
  return value as Record<string, unknown>;
}

export function readJsonList(form: Fields, field: string): unknown[] | undefined {
  const value = readJson(form, field);
  return value === undefined || Array.isArray(value) ? value : refuse(field, "must be a JSON list");
}
