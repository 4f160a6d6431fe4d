// Makes the `Request` that the routes see from Node's view of a connection.

import type { IncomingMessage, ServerResponse } from "node:http";
import { SECOND_MS } from "../../core/units";

/** A connection on which nothing happens for this long is closed. */
export const IDLE_MS = 75 * SECOND_MS;
/** Every request's URL has this host, so that no Host header can change which route is found. */
const PLACEHOLDER_HOST = "convertd.invalid";

/** One request and its answer, as the connection sees them. */
export type Arrival = {
  incoming: IncomingMessage;
  outgoing: ServerResponse;
  /** True while the client waits for `100 Continue` before it sends its body. */
  awaitsContinue: boolean;
  /** Closes the connection when it fires. Each piece of the body starts it afresh. */
  idleTimer?: Timer;
};

const ARRIVALS = new WeakMap<Request, Arrival>();

export function hasBody({ headers }: IncomingMessage): boolean {
  return headers["transfer-encoding"] !== undefined || Number(headers["content-length"]) > 0;
}

/** The client is asked for the body only when a route first reads it. Until then a refusal costs it no upload. */
function bodyOf(arrival: Arrival): ReadableStream<Uint8Array> {
  const { incoming, outgoing } = arrival;
  let isListening = false;
  let isOpen = true;

  // Node's iterator would join the chunks that wait, which copies every byte of an upload once more.
  function listen(controller: ReadableStreamDefaultController<Uint8Array>): void {
    function finish(): void {
      if (!isOpen) return;
      isOpen = false;
      if (incoming.readableEnded) controller.close();
      else controller.error(new Error("The request's body was cut off."));
    }
    incoming.on("data", (chunk: Uint8Array) => {
      incoming.pause();
      arrival.idleTimer?.refresh();
      if (isOpen) controller.enqueue(chunk);
    });
    incoming.on("end", finish).on("error", finish).on("close", finish);
    if (incoming.destroyed) finish();
  }

  function pull(controller: ReadableStreamDefaultController<Uint8Array>): void {
    if (arrival.awaitsContinue) outgoing.writeContinue();
    arrival.awaitsContinue = false;
    if (!isListening) listen(controller);
    isListening = true;
    incoming.resume();
  }

  function cancel(): void {
    isOpen = false;
  }

  // With any other high-water mark, the stream would read ahead of the route.
  return new ReadableStream({ pull, cancel }, { highWaterMark: 0 });
}

function headersOf({ rawHeaders }: IncomingMessage): Headers {
  const headers = new Headers();
  for (let index = 0; index < rawHeaders.length; index += 2) {
    headers.append(rawHeaders[index] ?? "", rawHeaders[index + 1] ?? "");
  }
  return headers;
}

/** A proxy may send a whole URL in place of the path. */
function pathOf({ url = "" }: IncomingMessage): string {
  return url.startsWith("/") ? url : `/${url.replace(/^https?:\/\/[^/?]*\/?/i, "")}`;
}

/** Throws for a method or a header that a `Request` cannot hold. */
export function toRequest(arrival: Arrival, scheme: string): Request {
  const { incoming, outgoing } = arrival;
  // Elysia would answer HEAD by reading the whole body, to measure it. `sendResponse` leaves the body unread.
  const method = incoming.method === "HEAD" ? "GET" : incoming.method;
  const hungUp = new AbortController();
  outgoing.once("close", () => outgoing.writableFinished || hungUp.abort());
  const takesBody = method !== "GET" && hasBody(incoming);
  const request = new Request(`${scheme}://${PLACEHOLDER_HOST}${pathOf(incoming)}`, {
    method,
    headers: headersOf(incoming),
    body: takesBody ? bodyOf(arrival) : undefined,
    signal: hungUp.signal,
  });
  if (incoming.method === "HEAD") request.headers.delete("range");
  ARRIVALS.set(request, arrival);
  return request;
}

export function stopIdleTimer(arrival: Arrival): void {
  clearTimeout(arrival.idleTimer);
  arrival.idleTimer = undefined;
}

/** Lets a route work for as long as it needs. */
export function liftIdleTimeout(request: Request): void {
  const arrival = ARRIVALS.get(request);
  if (arrival) stopIdleTimer(arrival);
}

/** The method that the client sent. The routes see HEAD as GET. */
export function methodOf(request: Request): string {
  return ARRIVALS.get(request)?.incoming.method ?? request.method;
}

/** The address at the other end of the connection, which may be a proxy's. */
export function peerAddressOf(request: Request): string {
  return ARRIVALS.get(request)?.incoming.socket.remoteAddress ?? "";
}

/** The scheme and host by which the client reached the server, if its Host header is valid. */
export function originOf({ url, headers }: Request): string | undefined {
  const host = headers.get("host") ?? "";
  if (!/^[\w.:[\]-]+$/.test(host)) return undefined;
  const origin = `${url.slice(0, url.indexOf(":"))}://${host}`;
  return URL.parse(origin)?.origin ?? origin;
}
