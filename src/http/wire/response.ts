// Writes a route's `Response` to the connection, no faster than the client takes it.

import type { IncomingMessage, ServerResponse } from "node:http";
import { SECOND_MS } from "../../core/units";
import { type Arrival, hasBody } from "./request";

/** What a client cannot take yet is copied, so a large chunk is written bit by bit. */
const WRITE_BYTES = 256 * 1024;
/** A refused client that has sent nothing for this long is not going to send its body. */
const LINGER_MS = 5 * SECOND_MS;
/** A refused client that goes on sending keeps its connection only if it sends this much in each `stallMs`. */
const LEAST_PROGRESS_BYTES = 64 * 1024;

/** Waits for the client to take what was written, and drops it if it takes nothing for `stallMs`. */
function taken(outgoing: ServerResponse, event: "drain" | "finish", stallMs: number): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(() => outgoing.destroy(), stallMs);
    function done(): void {
      clearTimeout(timer);
      outgoing.off(event, done).off("close", done);
      resolve();
    }
    outgoing.on(event, done).on("close", done);
  });
}

async function write(outgoing: ServerResponse, chunk: Uint8Array, stallMs: number): Promise<void> {
  for (let start = 0; start < chunk.length && !outgoing.destroyed; start += WRITE_BYTES) {
    const hasRoom = outgoing.write(chunk.subarray(start, start + WRITE_BYTES));
    if (!hasRoom && !outgoing.destroyed) await taken(outgoing, "drain", stallMs);
  }
}

/** Drops what is left of the request's body, until it ends or the client falls silent. */
function dropRest(incoming: IncomingMessage): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(done, LINGER_MS);
    function done(): void {
      clearTimeout(timer);
      resolve();
    }
    incoming.removeAllListeners("data");
    incoming.on("data", () => timer.refresh());
    incoming.on("end", done).on("close", done).resume();
  });
}

/** A download that may be large is streamed. Any other answer is read whole, and sent with its length in one write. */
function isStreamed({ headers }: Response): boolean {
  const length = headers.get("content-length");
  return length === null ? headers.has("content-disposition") : Number(length) > WRITE_BYTES;
}

async function streamBody(response: Response, outgoing: ServerResponse, stallMs: number): Promise<void> {
  let sent = 0;
  for await (const chunk of response.body ?? []) {
    await write(outgoing, chunk, stallMs);
    if (outgoing.destroyed) return;
    sent += chunk.length;
  }
  const promised = Number(response.headers.get("content-length") ?? sent);
  if (sent !== promised) throw new Error(`The body had ${sent} bytes, and its header said ${promised}.`);
}

/** Without this, anyone could hold a connection for ever by sending a refused body a byte at a time. */
function cutIfTrickling(incoming: IncomingMessage, stallMs: number): void {
  const timer = setTimeout(() => incoming.complete || incoming.socket.destroy(), stallMs).unref();
  let bytes = 0;
  incoming.on("end", () => clearTimeout(timer));
  incoming.on("data", (chunk: Uint8Array) => {
    bytes += chunk.length;
    if (bytes >= LEAST_PROGRESS_BYTES) timer.refresh();
    bytes %= LEAST_PROGRESS_BYTES;
  });
}

/** Gives HEAD the length that GET would have, without reading a download. */
async function skipBody(response: Response, outgoing: ServerResponse): Promise<void> {
  const { headers, body } = response;
  if (headers.has("content-length") || headers.has("content-disposition")) await body?.cancel();
  else if (body) outgoing.setHeader("content-length", (await response.bytes()).length);
}

/** Throws if the body fails. The caller must then cut the connection, which every client reports as an error. */
export async function sendResponse(response: Response, arrival: Arrival, stallMs: number): Promise<void> {
  const { incoming, outgoing } = arrival;
  const { status, headers } = response;
  const isBodyLeft = hasBody(incoming) && !incoming.readableEnded && !incoming.destroyed;
  // A client that was not asked for its body may send it or not, so nobody could tell where its next request begins.
  if (isBodyLeft && arrival.awaitsContinue) outgoing.setHeader("connection", "close");
  outgoing.statusCode = status;
  for (const [name, value] of headers) outgoing.setHeader(name, name === "set-cookie" ? headers.getSetCookie() : value);

  // Closing on unread bytes resets the connection, and some clients read nothing until they have sent everything.
  const restDropped = isBodyLeft && headers.get("connection") !== "close" ? dropRest(incoming) : undefined;
  if (restDropped) cutIfTrickling(incoming, stallMs);
  let last: Uint8Array | undefined;
  if (incoming.method === "HEAD") {
    await skipBody(response, outgoing);
  } else if (status === 204 || status === 304) {
    await response.body?.cancel();
  } else if (isStreamed(response)) {
    await streamBody(response, outgoing, stallMs);
  } else {
    const bytes = await response.bytes();
    const promised = Number(headers.get("content-length") ?? bytes.length);
    if (bytes.length !== promised) throw new Error("The body does not have the length that its header says.");
    outgoing.setHeader("content-length", bytes.length);
    if (bytes.length <= WRITE_BYTES && !restDropped) last = bytes;
    else await write(outgoing, bytes, stallMs);
  }
  if (restDropped) {
    outgoing.flushHeaders();
    await restDropped;
  }
  if (outgoing.destroyed) return;
  outgoing.end(last);
  if (!outgoing.writableFinished) await taken(outgoing, "finish", stallMs);
}
