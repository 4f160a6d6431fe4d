import { setTimeout as sleep } from "node:timers/promises";
import { ConvertdError, type ErrorCode, messageOf } from "../../core/errors";
import { SECOND_MS } from "../../core/units";

const LONGEST_WAIT_SECONDS = 300;
const MOST_WAITING_SECONDS = 1800;
const UNSTATED_WAITS = 3;

export type Api = {
  /** Calls /v2 with the key. */
  call<Reply>(method: string, path: string, signal: AbortSignal, body?: object): Promise<Reply>;
  /**
   * Posts JSON or a form that makes something on the server. `signal` stops it from being sent, but only `deadline`
   * ends a request that is under way, because the id in the answer is needed to delete what it made.
   */
  create<Reply>(path: string, body: object, signal: AbortSignal, deadline: AbortSignal): Promise<Reply>;
  /** Posts a body as it is, under the caller's own headers. */
  post<Reply>(path: string, body: Blob, headers: Record<string, string>, signal: AbortSignal): Promise<Reply>;
  /** Requests a signed storage URL, which never gets the key. */
  transfer(url: string, init: AbortableInit): Promise<Response>;
};

type Refusal = { code?: ErrorCode; message?: string; field?: string };

type AbortableInit = RequestInit & { signal: AbortSignal };

function retryAfterSeconds({ headers }: Response): number | undefined {
  const text = headers.get("retry-after") ?? "";
  const seconds = /^\d+$/.test(text) ? Number(text) : (Date.parse(text) - Date.now()) / SECOND_MS;
  return Number.isNaN(seconds) ? undefined : Math.max(1, Math.ceil(seconds));
}

async function refusalOf(response: Response): Promise<ConvertdError> {
  const body = (await response.json().catch(() => null)) as { error?: Refusal } | null;
  const location = URL.parse(response.headers.get("location") ?? "")?.origin;
  const redirect = location ? ` It redirects to ${location}, which is not followed.` : "";
  const message = body?.error?.message ?? `The server answered ${response.status}.${redirect}`;
  return new ConvertdError(body?.error?.code ?? "invalid_request", message, { field: body?.error?.field });
}

export function openApi(server: string, key: string, note: (message: string) => void): Api {
  /** Sends the request again after a 429 or 503, until `signal` aborts or the waiting has been too long. */
  async function send(url: string, init: AbortableInit, signal = init.signal): Promise<Response> {
    let waited = 0;
    let unstated = 0;
    for (;;) {
      signal.throwIfAborted();
      const response = await fetch(url, { ...init, redirect: "manual" }).catch((error) => {
        init.signal.throwIfAborted();
        throw new ConvertdError("storage_unavailable", `Cannot reach ${new URL(url).origin}: ${messageOf(error)}`);
      });
      if (response.ok) return response;
      const refusal = await refusalOf(response);
      if (response.status !== 429 && response.status !== 503) throw refusal;
      const seconds = retryAfterSeconds(response) ?? 2 ** unstated++;
      waited += seconds;
      if (unstated > UNSTATED_WAITS) throw refusal;
      if (seconds > LONGEST_WAIT_SECONDS || waited > MOST_WAITING_SECONDS) {
        throw new ConvertdError(refusal.code, `${refusal.message} Try again in ${seconds} s.`);
      }
      note(`Waiting ${seconds} s for the server (${refusal.code}).`);
      await sleep(seconds * SECOND_MS, undefined, { signal });
    }
  }

  async function ask<Reply>(path: string, init: AbortableInit, body?: object, signal?: AbortSignal): Promise<Reply> {
    const isForm = body instanceof FormData;
    const headers = {
      authorization: `Bearer ${key}`,
      ...(body && { "idempotency-key": crypto.randomUUID() }),
      ...(body && !isForm && { "content-type": "application/json" }),
    };
    const content = isForm ? body : JSON.stringify(body);
    return replyOf(await send(`${server}/v2${path}`, { ...init, headers, body: content }, signal));
  }

  async function replyOf<Reply>(response: Response): Promise<Reply> {
    if (response.status === 204) return undefined as Reply;
    return (await response.json().catch(() => {
      throw new ConvertdError("invalid_request", `${server} does not answer as convertd does.`);
    })) as Reply;
  }

  return {
    call: (method, path, signal, body) => ask(path, { method, signal }, body),
    create: (path, body, signal, deadline) => ask(path, { method: "POST", signal: deadline }, body, signal),
    async post(path, body, given, signal) {
      const headers = { ...given, authorization: `Bearer ${key}` };
      return replyOf(await send(`${server}/v2${path}`, { method: "POST", headers, body, signal }));
    },
    transfer: send,
  };
}
