import type { TSchema } from "@sinclair/typebox";
import { type ValueError, ValueErrorType } from "@sinclair/typebox/errors";
import { NotFoundError, ValidationError } from "elysia";
import { asConvertdError, ConvertdError, ERROR_STATUS } from "../core/errors";
import { quoted } from "../core/spelling";
import { SECOND_MS } from "../core/units";

/** Turns the JSON pointer `/items/1/preset` into `items[1].preset`. */
function fieldAt(pointer: string): string {
  return pointer
    .slice(1)
    .replace(/\/(\d+)(?=\/|$)/g, "[$1]")
    .replaceAll("/", ".")
    .replaceAll("~1", "/")
    .replaceAll("~0", "~");
}

/** A schema may say in `expected` what completes the sentence "FIELD must be …". */
function complaint({ type, schema, message }: ValueError): string {
  const expected: string | undefined = schema.expected;
  if (type === ValueErrorType.ObjectRequiredProperty) {
    return expected ? `is required, and must be ${expected}` : "is required";
  }
  return expected ? `must be ${expected}` : `is not valid: ${message.toLowerCase()}`;
}

/** A union's error only says that no variant fits. A closed object among the variants can name the field at fault. */
function innermost(error: ValueError): ValueError {
  const variants: TSchema[] = error.schema.anyOf ?? [];
  const inner = error.errors[variants.findIndex((variant) => variant.additionalProperties === false)]?.First();
  return inner && inner.path !== error.path ? inner : error;
}

/** Elysia's own message quotes the body, passwords included. Ours names the field and never repeats its value. */
function explainInvalid({ type: part, valueError: first }: ValidationError): ConvertdError {
  if (!first?.path) return new ConvertdError("invalid_request", "The body must be a JSON object.");
  const valueError = innermost(first);
  const field = fieldAt(valueError.path).slice(0, 80);
  if (valueError.type !== ValueErrorType.ObjectAdditionalProperties) {
    return new ConvertdError("invalid_request", `${field} ${complaint(valueError)}.`, { field });
  }
  const noun = part === "query" ? "parameter" : "field";
  const known = Object.keys(valueError.schema.properties).join(", ");
  const message = `There is no ${noun} ${quoted(field)}. The ${noun}s are ${known}.`;
  return new ConvertdError("invalid_request", message, { field });
}

/** Says what the client may know of anything thrown. An error that we did not foresee goes only to the log. */
export function explainError(thrown: unknown, request: Request): ConvertdError {
  if (thrown instanceof ValidationError) return explainInvalid(thrown);
  if (thrown instanceof NotFoundError) {
    const path = new URL(request.url).pathname;
    const message = `There is no ${request.method} ${quoted(path)}. The API is described at /docs.`;
    return new ConvertdError("not_found", message);
  }
  return (
    asConvertdError(thrown) ??
    new ConvertdError("internal_error", "The server failed. Its log says why.", { cause: thrown })
  );
}

export function headersFor({ code, details }: ConvertdError): Record<string, string> {
  const status = ERROR_STATUS[code];
  const wait = details.retryAfterSeconds ?? 5;
  if (status === 401) return { "www-authenticate": "Bearer" };
  if (status === 503) return { "retry-after": `${wait}` };
  if (status !== 429) return {};
  return {
    "retry-after": `${wait}`,
    "x-ratelimit-limit": `${details.limit ?? 0}`,
    "x-ratelimit-remaining": "0",
    "x-ratelimit-reset": `${Math.ceil(Date.now() / SECOND_MS) + wait}`,
  };
}

export function errorResponse(error: ConvertdError): Response {
  const { code, message, details } = error;
  const body = { error: { code, message, field: details.field } };
  return Response.json(body, { status: ERROR_STATUS[code], headers: headersFor(error) });
}
