export class ApiError extends Error {
  constructor(
    /** 0 when the server was not reached. */
    readonly status: number,
    readonly code: string,
    message: string,
    readonly field?: string,
    /** In seconds. */
    readonly retryAfter?: number,
  ) {
    super(message);
  }
}

type Problem = { error?: { code?: string; message?: string; field?: string } };

let csrfToken = "";
let whenRefused: (() => void) | undefined;

/** The session's token, and what to do once the server no longer takes the session. */
export function authorize(token: string, onRefused?: () => void): void {
  csrfToken = token;
  whenRefused = onRefused;
}

/** Resolved against the page, so that the console works under a proxy's path prefix. */
export function apiUrl(path: string): string {
  return new URL(`api/v1/${path.replace(/^\//, "")}`, document.baseURI).href;
}

export function csrfHeaders(): Record<string, string> {
  return { "X-CSRF-Token": csrfToken };
}

async function refusal(response: Response): Promise<ApiError> {
  // A proxy in front of the service answers in HTML.
  const problem: Problem | null = await response.json().catch(() => null);
  const { code = "http_error", message, field } = problem?.error ?? {};
  const retryAfter = Number(response.headers.get("retry-after")) || undefined;
  const text = message ?? `The server answered with status ${response.status}.`;
  return new ApiError(response.status, code, text, field, retryAfter);
}

/** Returns a successful answer with its body unread, and throws any other. */
export async function send(method: string, path: string, body?: unknown, headers?: object): Promise<Response> {
  const sentWith = csrfToken;
  const response = await fetch(apiUrl(path), {
    method,
    cache: "no-store",
    headers: { ...headers, ...csrfHeaders(), ...(body !== undefined && { "Content-Type": "application/json" }) },
    body: body === undefined ? undefined : JSON.stringify(body),
  }).catch(() => {
    throw new ApiError(0, "unreachable", "The server cannot be reached. Check your connection and try again.");
  });
  if (response.ok) return response;
  const error = await refusal(response);
  // A set-password link that has expired is a 401 too, and says nothing about the session.
  const ended = error.status === 401 && path !== "setup";
  // The token goes stale when another tab signs in or changes the password.
  if ((ended || error.code === "csrf_failed") && sentWith === csrfToken) whenRefused?.();
  throw error;
}

export async function api<T>(method: string, path: string, body?: unknown, headers?: object): Promise<T> {
  const response = await send(method, path, body, headers);
  return response.status === 204 ? (undefined as T) : response.json();
}
