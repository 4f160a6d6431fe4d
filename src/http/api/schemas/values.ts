import {
  type TNull,
  type TObject,
  type TOptional,
  type TSchema,
  type TString,
  type TUnion,
  type TUnsafe,
  Type,
} from "@sinclair/typebox";

export function nullable<Schema extends TSchema>(schema: Schema): TUnion<[Schema, TNull]> {
  return Type.Union([schema, Type.Null()], { expected: schema.expected }) as TUnion<[Schema, TNull]>;
}

/** An enumeration for replies, which are described and not validated. */
export function oneOf<Value extends string>(values: readonly Value[]): TUnsafe<Value> {
  return Type.Unsafe<Value>({ type: "string", enum: values });
}

export const Id = Type.String({ format: "uuid" });
export const Instant = Type.String({ format: "date-time" });
export const Url = Type.String({ format: "uri" });
export const Values = Type.Unsafe<Record<string, unknown>>({ type: "object", additionalProperties: true });

export const Text = Type.String({ expected: "a string" });
export const FileName = Type.String({
  minLength: 1,
  maxLength: 1024,
  pattern: "^[^\\x00]*$",
  expected: "a name of 1 to 1024 characters",
});
export const Mime = Type.String({
  maxLength: 255,
  pattern: "^[!-~]([ -~]*[!-~])?$",
  expected: "a MIME type such as image/png, or application/octet-stream to have it detected",
});
export const Options = Type.Object(
  {},
  { additionalProperties: true, expected: "an object of option names and values" },
);

export const Flag = Type.Optional(nullable(Type.Boolean({ expected: "true or false" })));
export const WebhookUrl = Type.Optional(nullable(Type.String({ maxLength: 2000, expected: "a URL" })));

/** An optional text field of a form. Without the empty example, Swagger UI would fill in the word "string". */
export function blankField(description: string): TOptional<TString> {
  return Type.Optional(Type.String({ description, examples: [""] }));
}

export const FormFlag = Type.Optional(Type.Boolean({ default: false }));
export const FormWebhookUrl = blankField("An address to call when the work has ended.");

export function mapOf<Schema extends TSchema>(schema: Schema): TUnsafe<Record<string, Schema["static"]>> {
  return Type.Unsafe({ type: "object", additionalProperties: schema });
}

export const Warnings = Type.Array(Type.Object({ code: Type.String(), message: Type.String() }, { title: "Warning" }));

export const ErrorBody = Type.Object(
  { error: Type.Object({ code: Type.String(), message: Type.String(), field: Type.Optional(Type.String()) }) },
  { title: "ErrorBody" },
);

export function choiceParameter(values: readonly string[]): TOptional<TString> {
  const pattern = `^(${values.join("|")})$`;
  return Type.Optional(Type.String({ pattern, enum: values, expected: `one of ${values.join(", ")}` }));
}

export function idParameter(expected: string): TOptional<TString> {
  return Type.Optional(Type.String({ pattern: "^[0-9a-f-]{36}$", expected }));
}

export function textParameter(description: string): TOptional<TString> {
  const expected = "text of up to 255 characters";
  return Type.Optional(Type.String({ maxLength: 255, pattern: "^[^\\x00]*$", expected, description }));
}

export const PAGING = {
  limit: Type.Optional(
    Type.Integer({ minimum: 1, maximum: 200, expected: "a whole number from 1 to 200", description: "Default: 50." }),
  ),
  cursor: idParameter("the next_cursor of the page before"),
};

export function pageOf<Item extends TSchema>(item: Item): TObject {
  return Type.Object({ items: Type.Array(item), next_cursor: nullable(Type.String()) }, { title: `${item.title}Page` });
}

export const WaitQuery = Type.Object({
  wait: Type.Optional(
    Type.Number({
      minimum: 0,
      maximum: 60,
      expected: "a number of seconds from 0 to 60",
      description: "Answer as soon as it has ended, or after this many seconds.",
    }),
  ),
});
