import type { Static } from "@sinclair/typebox";
import type { OptionDescriptor } from "../../src/http/api/schemas";

/** An option as `GET formats` and `GET operations` declare it. */
export type Option = Static<typeof OptionDescriptor>;

/** What a form holds, by the options' keys. An empty value means not given. */
export type Values = Record<string, string>;

/** The server's objection, and the key of the option that it is about. */
export type Fault = { option?: string; message: string };

export function givenValues(values: Values): Values {
  return Object.fromEntries(Object.entries(values).filter(([, value]) => value !== ""));
}
