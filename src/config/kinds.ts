import {
  type TArray,
  type TBoolean,
  type TInteger,
  type TLiteral,
  type TNumber,
  type TString,
  type TUnion,
  Type,
} from "@sinclair/typebox";
import type { AddressForm } from "./addresses";

// The kinds of value that a key of the config can take.

export function text(fallback: string, description: string, addressForm?: AddressForm): TString {
  return Type.String({ default: fallback, description, addressForm });
}

/** A path, which is taken relative to the config file. */
export function path(fallback: string, description: string): TString {
  return Type.String({ default: fallback, description, path: true });
}

export function secret(description: string): TString {
  return Type.String({ default: "", description, secret: true });
}

export function flag(fallback: boolean, description: string): TBoolean {
  return Type.Boolean({ default: fallback, description });
}

export function integer(fallback: number, minimum: number, maximum: number, description: string): TInteger {
  return Type.Integer({ default: fallback, minimum, maximum, description });
}

export function positive(fallback: number, maximum: number, description: string): TNumber {
  return Type.Number({ default: fallback, exclusiveMinimum: 0, maximum, description });
}

export function hosts(description: string, example: string): TArray<TString> {
  return Type.Array(Type.String({ pattern: "^([\\w.-]+|\\[[\\da-fA-F:]+\\])(:\\d{1,5})?$" }), {
    default: [],
    description,
    expected: `a list of hosts, each with or without a port, such as ["${example}", "10.0.0.5:9000"]`,
  });
}

/** A group's name may hold spaces, so only commas part the names in an environment variable. */
export function groups(description: string): TArray<TString> {
  return Type.Array(Type.String({ minLength: 1 }), {
    default: [],
    description,
    expected: 'a list of groups, such as ["staff"]',
    commasOnly: true,
  });
}

/** Any number of the values, and none by default. */
export function choices<const Value extends string>(
  values: readonly Value[],
  description: string,
): TArray<TUnion<TLiteral<Value>[]>> {
  const anyOne = Type.Union(values.map((value) => Type.Literal(value))) as TUnion<TLiteral<Value>[]>;
  return Type.Array(anyOne, {
    default: [],
    description,
    expected: `a list of any of ${values.map((value) => `"${value}"`).join(", ")}`,
  });
}

/** The first value is the default. */
export function choice<const Value extends string>(values: Value[], description: string): TUnion<TLiteral<Value>[]> {
  const literals = values.map((value) => Type.Literal(value));
  return Type.Union(literals, { default: values[0], description }) as TUnion<TLiteral<Value>[]>;
}
