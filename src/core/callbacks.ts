import { newId } from "./ids";
import type { Callback, CallbackStage, JobWithOutputs } from "./records";
import type { Failure } from "./store";
import type { Vault } from "./vault";
import type { Delivery } from "./webhooks";

// A callback is a webhook as Gotenberg sends it: it carries the result itself. It is a chain of deliveries.
//
//   completed job -> result -> event
//                      | given up
//   failed job ----> error --> event

export type Receiver = { url: string; method: string };

/** What the client asked for. Its URLs and headers may hold secrets. */
export type CallbackRequest = {
  receivers: Partial<Record<CallbackStage, Receiver>>;
  /** Sent to every receiver, by lower-case name. They replace our own headers of the same name. */
  headers: Record<string, string>;
  /** The id by which the client knows its request. */
  trace: string;
  /** What the port needs to turn the ended job into its answer. Only the port reads it. */
  answer: unknown;
};

/** What the port would have answered, had its client waited. */
export type CallbackAnswers = {
  /** Makes one file of the outputs, in `folder`. */
  result(
    found: JobWithOutputs,
    request: CallbackRequest,
    folder: string,
  ): Promise<{ path: string; size: number; headers: Record<string, string> }>;
  error(failure: Failure, request: CallbackRequest): { status: number; message: string };
};

const EVENT_PREFIX = "gotenberg.";

export function sealCallback(vault: Vault, request: CallbackRequest, jobId: string): Callback {
  const shownUrls = Object.entries(request.receivers).flatMap(([stage, receiver]) => {
    if (!receiver) return [];
    const { origin, pathname } = new URL(receiver.url);
    return [[stage, origin + pathname]];
  });
  return { shownUrls: Object.fromEntries(shownUrls), sealed: vault.seal({ request: JSON.stringify(request) }, jobId) };
}

export function openCallback(vault: Vault, { sealed }: Callback, jobId: string): CallbackRequest {
  return JSON.parse(String(vault.open(sealed, jobId).request));
}

export function stageOf({ event }: Delivery): CallbackStage {
  return event.slice(EVENT_PREFIX.length) as CallbackStage;
}

export function failureOf({ payload }: Delivery): Failure | null {
  return JSON.parse(payload);
}

type Subject = Pick<Delivery, "accountId" | "subjectId" | "callback">;

/** The delivery of the first of `stages` that has a receiver. */
function firstOf(
  stages: CallbackStage[],
  { accountId, subjectId, callback }: Subject,
  failure: Failure | null,
  now: number,
): Delivery | undefined {
  for (const stage of stages) {
    const url = callback?.shownUrls[stage];
    if (url === undefined) continue;
    return {
      id: newId(),
      accountId,
      subjectId,
      url,
      event: EVENT_PREFIX + stage,
      payload: JSON.stringify(failure),
      callback,
      status: "pending",
      attempts: [],
      nextAt: now,
      createdAt: now,
    };
  }
  return undefined;
}

/** What is sent when the job ends. */
export function firstDelivery(subject: Subject, failure: Failure | null, now: number): Delivery | undefined {
  return firstOf(failure ? ["error", "event"] : ["result"], subject, failure, now);
}

/** What is sent once a delivery has succeeded or been given up. */
export function nextDelivery(settled: Delivery, now: number): Delivery | undefined {
  const stage = stageOf(settled);
  if (stage === "event") return undefined;
  if (stage === "error" || settled.status === "delivered") return firstOf(["event"], settled, failureOf(settled), now);
  const last = settled.attempts.at(-1);
  const cause = last?.error ?? `The receiver answered ${last?.status}.`;
  return firstDelivery(settled, { code: "internal_error", message: `The result was not delivered. ${cause}` }, now);
}
