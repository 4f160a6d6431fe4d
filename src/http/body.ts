import type { Static, TObject, TSchema } from "@sinclair/typebox";
import { Errors, type ValueError, ValueErrorType } from "@sinclair/typebox/errors";
import { Check } from "@sinclair/typebox/value";
import { ConvertdError } from "../core/errors";
import { quoted } from "../core/spelling";
import { MB } from "../core/units";

const MAX_JSON_BYTES = MB;

/** The server's own body limit is raised for uploads, so JSON is capped here, while it is read. */
async function readText(request: Request): Promise<string> {
  const tooLarge = (): ConvertdError => new ConvertdError("body_too_large", "A JSON body may be up to 1 MB.");
  const declared = request.headers.get("content-length");
  if (Number(declared) > MAX_JSON_BYTES) throw tooLarge();
  if (declared !== null && !request.headers.has("transfer-encoding")) return request.text();
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of request.body ?? []) {
    size += chunk.length;
    if (size > MAX_JSON_BYTES) throw tooLarge();
    chunks.push(chunk);
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}

/** An empty body reads as an empty object. */
export async function readJson(request: Request): Promise<unknown> {
  try {
    return JSON.parse((await readText(request)).trim() || "{}");
  } catch (error) {
    if (error instanceof ConvertdError) throw error;
    // The parser's own message would quote the body, and with it any password.
    throw new ConvertdError("invalid_request", "The body is not valid JSON.");
  }
}

function fieldOf(pointer: string): string {
  return pointer
    .slice(1)
    .replace(/\/(\d+)(?=\/|$)/g, "[$1]")
    .replaceAll("/", ".");
}

function complaint({ type, schema, message }: ValueError): string {
  const expected: string | undefined = schema.expected;
  if (type === ValueErrorType.ObjectRequiredProperty)
    return expected ? `is required, and must be ${expected}` : "is required";
  return expected ? `must be ${expected}` : `is not valid: ${message.toLowerCase()}`;
}

/** A schema may say in `expected` what completes "FIELD must be …". The value itself is never repeated. */
export function validate<Schema extends TSchema>(schema: Schema, value: unknown): Static<Schema> {
  if (Check(schema, value)) return value;
  const error = Errors(schema, value).First();
  if (!error?.path) throw new ConvertdError("invalid_request", "The body must be a JSON object.");
  const field = fieldOf(error.path);
  throw new ConvertdError("invalid_request", `${field} ${complaint(error)}.`, { field });
}

/** A filter that is misspelt is refused: ignoring it would answer with the wrong rows. */
export function readQuery(schema: TObject, url: string): Record<string, unknown> {
  if (!url.includes("?")) return {};
  const given = [...new URL(url).searchParams].map(([name, text]) => {
    if (Object.hasOwn(schema.properties, name))
      return [name, schema.properties[name]?.type === "string" ? text : Number(text || "x")];
    const message = `There is no parameter ${quoted(name)}. The parameters are ${Object.keys(schema.properties).join(", ")}.`;
    throw new ConvertdError("invalid_request", message, { field: name.slice(0, 80) });
  });
  return validate(schema, Object.fromEntries(given));
}
