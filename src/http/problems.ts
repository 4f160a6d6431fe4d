import { asConvertdError, ConvertdError, ERROR_STATUS } from "../core/errors";
import { SECOND_MS } from "../core/units";

function headersFor({ code, details }: ConvertdError): Record<string, string> {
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

/** The one place where an error becomes an answer. What we did not foresee is not shown. */
export function errorResponse(thrown: unknown): Response {
  const error =
    asConvertdError(thrown) ??
    new ConvertdError("internal_error", "The server failed. Its log says why.", { cause: thrown });
  const { code, message, details } = error;
  const status = ERROR_STATUS[code];
  return Response.json({ error: { code, message, field: details.field } }, { status, headers: headersFor(error) });
}
