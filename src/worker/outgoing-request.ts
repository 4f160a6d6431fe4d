import { type IncomingMessage, request as requestHttp } from "node:http";
import { request as requestHttps } from "node:https";
import { Readable } from "node:stream";
import { finished } from "node:stream/promises";

// Requests to the hosts that users name, and to the sign-in provider. Each has a connection of its own, and follows no redirect and no proxy that
// the environment names. `fetch` will not do, because Bun runs only 256 of those at once, so one hung host could hold
// up all the others.

export type OutgoingRequest = {
  method: string;
  headers: Record<string, string>;
  body?: Uint8Array | AsyncIterable<Uint8Array>;
  signal: AbortSignal;
  /** PEM certificates to trust in place of the public authorities. */
  ca?: string;
};

/** Disposing of it closes the connection. */
export type Answer = Disposable & {
  status: number;
  headers: Headers;
  /** As it was sent, and so never decompressed. */
  body: AsyncIterable<Uint8Array>;
};

/** Disposing of it closes the connection. */
export type StatusAnswer = Disposable & {
  status: number;
  /** Resolves once the rest of the answer has been read and dropped, or the connection has broken. */
  ended: Promise<void>;
};

type Connection = { response: IncomingMessage; close(): void };

/** As much as a browser takes. The usual 16 KB is too little for some sites' cookies and policies. */
const MAX_HEADER_BYTES = 256 * 1024;

function connect(address: string, { method, headers, body, signal, ca }: OutgoingRequest): Promise<Connection> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const url = new URL(address);
    const open = url.protocol === "https:" ? requestHttps : requestHttp;
    const request = open(url, {
      method,
      headers: { accept: "*/*", ...headers },
      agent: false,
      ca,
      maxHeaderSize: MAX_HEADER_BYTES,
      // Small servers bend the rules, as by ending lines with LF. That is harmless on a connection that is used once.
      insecureHTTPParser: true,
    });
    function fail(error: unknown): void {
      reject(error);
      request.destroy();
    }
    const abort = (): void => fail(signal.reason);
    signal.addEventListener("abort", abort);
    // Destroying the request here would drop a whole body that stray bytes follow.
    request.on("error", reject);
    request.on("close", () => {
      signal.removeEventListener("abort", abort);
      reject(new Error("The connection closed without an answer."));
    });
    request.on("response", (response) => {
      // Whoever reads the body learns of its errors from the reading.
      response.on("error", () => undefined);
      resolve({ response, close: () => void request.destroy() });
    });
    // For some methods, Node would send the body without its length.
    if (body instanceof Uint8Array) request.setHeader("content-length", body.length);
    if (body === undefined || body instanceof Uint8Array) request.end(body);
    else Readable.from(body, { objectMode: false }).on("error", fail).pipe(request);
  });
}

function headersOf({ rawHeaders }: IncomingMessage): Headers {
  const headers = new Headers();
  for (let at = 0; at < rawHeaders.length; at += 2) headers.append(rawHeaders[at] ?? "", rawHeaders[at + 1] ?? "");
  return headers;
}

async function* bodyOf(response: IncomingMessage, signal: AbortSignal): AsyncGenerator<Uint8Array> {
  yield* response;
  // A body of no stated length ends with its connection, so one that we cut short looks whole.
  signal.throwIfAborted();
}

/** For a caller that reads the answer. */
export async function openRequest(address: string, request: OutgoingRequest): Promise<Answer> {
  const { response, close } = await connect(address, request);
  return {
    status: response.statusCode ?? 0,
    headers: headersOf(response),
    body: bodyOf(response, request.signal),
    [Symbol.dispose]: close,
  };
}

/** For a caller that needs only the answer's status. */
export async function sendRequest(address: string, request: OutgoingRequest): Promise<StatusAnswer> {
  const { response, close } = await connect(address, request);
  const ended = finished(response.resume()).catch(() => undefined);
  return { status: response.statusCode ?? 0, ended, [Symbol.dispose]: close };
}
