import { ConvertdError } from "../core/errors";
import { parseToSafeDepth } from "../core/json-depth";
import { MB } from "../core/units";

const MAX_JSON_BYTES = MB;

function tooLarge(): ConvertdError {
  return new ConvertdError("body_too_large", "A JSON body may be up to 1 MB.");
}

/** The server's own body limit is raised for uploads, so JSON is capped here, while it is read. */
async function readText(request: Request): Promise<string> {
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

/** Reads JSON under any content type, since `curl -d` calls it a form. An empty body reads as an empty object. */
export async function readJson(request: Request): Promise<unknown> {
  try {
    return parseToSafeDepth((await readText(request)).trim() || "{}");
  } catch (error) {
    if (error instanceof ConvertdError) throw error;
    // The parser's own message would quote the body, and with it any password.
    throw new ConvertdError("invalid_request", "The body is not valid JSON.");
  }
}
