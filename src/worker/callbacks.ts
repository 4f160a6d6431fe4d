import {
  type CallbackAnswers,
  type CallbackRequest,
  failureOf,
  openCallback,
  type Receiver,
  stageOf,
} from "../core/callbacks";
import { asConvertdError, ConvertdError, errnoOf } from "../core/errors";
import { fileSource } from "../core/file-source";
import type { Callback } from "../core/records";
import type { ByteSource } from "../core/storage";
import type { Store } from "../core/store";
import { HOUR_MS, MB, SECOND_MS } from "../core/units";
import type { Vault } from "../core/vault";
import {
  answeredAttempt,
  type Delivery,
  type DeliveryAttempt,
  UNLISTED_HOST,
  webhookUrlProblem,
} from "../core/webhooks";
import { removeTree, type Scratch } from "../system/scratch";
import { sendRequest } from "./outgoing-request";

// Makes one attempt at one stage of a callback. The requests have the form that Gotenberg documents.

/** A large result may take long, so what ends an attempt early is a receiver that neither reads nor answers. */
const SILENCE_MS = 30 * SECOND_MS;

/** A small body leaves with the headers, and so reaches even a receiver that answers first and reads later. */
const SENT_AT_ONCE_BYTES = MB;

export type CallbackContext = {
  store: Store;
  vault: Vault;
  scratch: Scratch;
  allowedHosts: readonly string[];
  answers: CallbackAnswers;
};

type Body = { headers: Record<string, string>; content: Uint8Array | ByteSource };

/** The result is made in `folder` first, because a receiver such as S3 must be told its length. */
async function resultBody(
  { store, answers }: CallbackContext,
  jobId: string,
  request: CallbackRequest,
  folder: string,
): Promise<Body> {
  const found = await store.jobs.get(jobId);
  if (!found) throw new ConvertdError("not_found", "The job's record has been deleted.");
  // The delivery holds the outputs, however long ago they expired.
  const outputs = found.outputs.map(({ file, ...output }) => ({
    ...output,
    file: file && { ...file, expiresAt: Number.POSITIVE_INFINITY },
  }));
  const { path, size, headers } = await answers.result({ ...found, outputs }, request, folder);
  // The others are for a browser, and S3 would store them with the object.
  const kept = Object.entries(headers).filter(([name]) =>
    /^(content-type|content-disposition|x-conversion-warnings)$/.test(name),
  );
  const source = fileSource(path, size);
  return {
    headers: Object.fromEntries(kept),
    content: size > SENT_AT_ONCE_BYTES ? source : await source.read(0, size),
  };
}

function jsonBody({ answers }: CallbackContext, delivery: Delivery, request: CallbackRequest): Body {
  const failure = failureOf(delivery);
  const error = failure ? answers.error(failure, request) : undefined;
  const event = {
    event: error ? "webhook.error" : "webhook.success",
    correlationId: request.trace,
    timestamp: new Date(delivery.createdAt).toISOString(),
    error,
  };
  const bytes = Buffer.from(JSON.stringify(stageOf(delivery) === "error" ? error : event));
  return { headers: { "content-type": "application/json; charset=UTF-8" }, content: bytes };
}

/** The client's headers replace ours, except for those that say what the body is and whom it answers. */
function headersOf(request: CallbackRequest, body: Body): Record<string, string> {
  return {
    "user-agent": "Gotenberg",
    ...body.headers,
    ...request.headers,
    "gotenberg-trace": request.trace,
    "content-type": body.headers["content-type"] ?? "application/octet-stream",
    "content-length": `${body.content instanceof Uint8Array ? body.content.length : body.content.size}`,
  };
}

/** Returns the receiver's status. The body is read only as fast as the receiver takes it. */
async function transmit(
  { url, method }: Receiver,
  request: CallbackRequest,
  body: Body,
  stop: AbortSignal,
): Promise<number> {
  const connection = new AbortController();
  const timeOut = (message: string): void => connection.abort(new ConvertdError("timeout", message));
  const silence = setTimeout(timeOut, SILENCE_MS, `The receiver was silent for ${SILENCE_MS / SECOND_MS} s.`);
  const deadline = setTimeout(timeOut, HOUR_MS, "The receiver took more than an hour.");
  let unsentBytes = body.content instanceof Uint8Array ? 0 : body.content.size;
  async function* read(source: ByteSource): AsyncGenerator<Uint8Array> {
    for await (const chunk of source.stream()) {
      silence.refresh();
      unsentBytes -= chunk.length;
      yield chunk;
    }
  }
  const content = body.content instanceof Uint8Array ? body.content : read(body.content);
  try {
    const signal = AbortSignal.any([stop, connection.signal]);
    using answer = await sendRequest(url, { method, headers: headersOf(request, body), body: content, signal });
    const { status } = answer;
    if (status < 200 || status >= 300) return status;
    // A receiver may send its status first, and go on reading until its answer ends.
    await answer.ended;
    if (unsentBytes === 0) return status;
    throw new ConvertdError("internal_error", `The receiver answered ${status} before it had read the result.`);
  } finally {
    clearTimeout(silence);
    clearTimeout(deadline);
    // This closes a file that was not read to its end.
    if (!(content instanceof Uint8Array)) await content.return(undefined);
  }
}

export async function sendCallback(
  context: CallbackContext,
  delivery: Delivery,
  callback: Callback,
  stop: AbortSignal,
): Promise<DeliveryAttempt> {
  const at = Date.now();
  const stage = stageOf(delivery);
  await using folders = new AsyncDisposableStack();
  try {
    const request = openCallback(context.vault, callback, delivery.subjectId);
    const receiver = request.receivers[stage];
    // The list may have shrunk since the URL was accepted.
    if (!receiver || webhookUrlProblem(receiver.url, context.allowedHosts)) {
      return { at, status: null, error: UNLISTED_HOST };
    }
    const newFolder = (): string => folders.adopt(context.scratch.create("callback"), removeTree);
    const body =
      stage === "result"
        ? await resultBody(context, delivery.subjectId, request, newFolder())
        : jsonBody(context, delivery, request);
    return answeredAttempt(at, await transmit(receiver, request, body, stop));
  } catch (error) {
    const why = asConvertdError(error)?.message ?? `The request failed: ${errnoOf(error) ?? "no answer"}.`;
    return { at, status: null, error: why };
  }
}
