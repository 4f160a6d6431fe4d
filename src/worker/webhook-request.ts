import { request as requestHttp } from "node:http";
import { request as requestHttps } from "node:https";
import { Readable } from "node:stream";

export type WebhookRequest = {
  method: string;
  headers: Record<string, string>;
  body: Uint8Array | AsyncIterable<Uint8Array>;
  signal: AbortSignal;
};

/** Disposing of it closes the connection. */
export type WebhookAnswer = Disposable & {
  status: number;
  /** Resolves once the rest of the answer has been read and dropped, or the connection has broken. */
  ended: Promise<void>;
};

/**
 * Sends one request on a connection of its own. It follows no redirect, and no proxy that the environment names.
 *
 * `fetch` will not do, because Bun runs only 256 of those at once, so hung receivers could hold up all the others.
 */
export function sendRequest(
  address: string,
  { method, headers, body, signal }: WebhookRequest,
): Promise<WebhookAnswer> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const url = new URL(address);
    const open = url.protocol === "https:" ? requestHttps : requestHttp;
    const request = open(url, { method, headers: { accept: "*/*", ...headers }, agent: false });
    function fail(error: unknown): void {
      reject(error);
      request.destroy();
    }
    const abort = (): void => fail(signal.reason);
    signal.addEventListener("abort", abort);
    request.on("error", fail);
    request.on("close", () => {
      signal.removeEventListener("abort", abort);
      reject(new Error("The connection closed without an answer."));
    });
    request.on("response", (response) => {
      const ended = new Promise<void>((end) => response.on("close", end).on("error", () => end()));
      response.resume();
      resolve({ status: response.statusCode ?? 0, ended, [Symbol.dispose]: () => void request.destroy() });
    });
    if (body instanceof Uint8Array) request.end(body);
    else Readable.from(body, { objectMode: false }).on("error", fail).pipe(request);
  });
}
