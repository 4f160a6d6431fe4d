import { Webhook } from "standardwebhooks";
import { deleteObject } from "../core/deletions";
import { errnoOf } from "../core/errors";
import type { Log } from "../core/log";
import type { Storage } from "../core/storage";
import { SECOND_MS } from "../core/units";
import { shareSenders } from "../core/webhook-lanes";
import {
  answeredAttempt,
  DELIVERY_PAUSES_MS,
  type Delivery,
  type DeliveryAttempt,
  UNLISTED_HOST,
  webhookUrlProblem,
} from "../core/webhooks";
import { type CallbackContext, sendCallback } from "./callbacks";
import { sendRequest } from "./outgoing-request";

const TIMEOUT_MS = 10 * SECOND_MS;
/** A delivery that a crashed server had taken is tried again after this. */
const LEASE_MS = TIMEOUT_MS + 5 * SECOND_MS;
const RENEW_LEASE_MS = 5 * SECOND_MS;

export type WebhookContext = CallbackContext & {
  storage: Storage;
  secretOf(accountId: string): string;
  log: Log;
};

async function post(
  { allowedHosts, secretOf }: WebhookContext,
  delivery: Delivery,
  stop: AbortSignal,
): Promise<DeliveryAttempt> {
  const { id, url, payload } = delivery;
  const at = Date.now();
  // The list may have shrunk since the URL was accepted.
  if (webhookUrlProblem(url, allowedHosts)) return { at, status: null, error: UNLISTED_HOST };
  const headers = {
    "content-type": "application/json",
    "user-agent": "convertd",
    "webhook-id": id,
    "webhook-timestamp": `${Math.floor(at / SECOND_MS)}`,
    "webhook-signature": new Webhook(secretOf(delivery.accountId)).sign(id, new Date(at), payload),
  };
  const timeout = AbortSignal.timeout(TIMEOUT_MS);
  try {
    const signal = AbortSignal.any([stop, timeout]);
    using answer = await sendRequest(url, { method: "POST", headers, body: Buffer.from(payload), signal });
    return answeredAttempt(at, answer.status);
  } catch (error) {
    const why = timeout.aborted
      ? `No answer within ${TIMEOUT_MS / SECOND_MS} s.`
      : `The request failed: ${errnoOf(error) ?? "no answer"}.`;
    return { at, status: null, error: why };
  }
}

export function afterAttempt(delivery: Delivery, attempt: DeliveryAttempt): Delivery {
  const attempts = [...delivery.attempts, attempt];
  if (attempt.status !== null && attempt.status >= 200 && attempt.status < 300)
    return { ...delivery, attempts, status: "delivered", nextAt: null };
  const pause = DELIVERY_PAUSES_MS[attempts.length - 1];
  // 410 Gone is how a receiver asks for no more.
  if (pause === undefined || attempt.status === 410) return { ...delivery, attempts, status: "failed", nextAt: null };
  return { ...delivery, attempts, nextAt: Date.now() + pause };
}

/** Sends what is due, at least once each. Returns how to stop. */
export function startWebhooks(context: WebhookContext): () => Promise<void> {
  const { store, log } = context;
  const { deliveries } = store;
  const stop = new AbortController();
  /** The lane of each attempt that is under way. */
  const sending = new Map<Promise<void>, string>();
  let wake = Promise.withResolvers<void>();
  const stopListening = deliveries.onQueued(() => wake.resolve());

  async function send(delivery: Delivery): Promise<DeliveryAttempt> {
    if (!delivery.callback) return post(context, delivery, stop.signal);
    // A large result can take longer than one lease. A renewal that fails risks only a repeat.
    const renew = (): Promise<void> => deliveries.extendLease(delivery, Date.now() + LEASE_MS).catch(() => undefined);
    const renewing = setInterval(renew, RENEW_LEASE_MS);
    return sendCallback(context, delivery, delivery.callback, stop.signal).finally(() => clearInterval(renewing));
  }

  async function deliver(delivery: Delivery): Promise<void> {
    const attempt = await send(delivery);
    const wasCutShort = stop.signal.aborted && attempt.status === null;
    const next = wasCutShort ? { ...delivery, nextAt: Date.now() } : afterAttempt(delivery, attempt);
    const deletions = await deliveries.record(next);
    const { id, subjectId: subject, event } = delivery;
    const { status, error } = attempt;
    log.info({ delivery: id, subject, event, status, reason: error ?? undefined, outcome: next.status }, "Webhook");
    // What is left here stays listed for the sweep.
    for (const deletion of deletions) {
      if (stop.signal.aborted || !(await deleteObject(context, deletion))) return;
    }
  }

  /** Returns how long to sleep if nothing wakes it. */
  async function sendDue(): Promise<number> {
    const lanes = await deliveries.lanes();
    const now = Date.now();
    const { shares, nextAt } = shareSenders(lanes, [...sending.values()], now);
    if (shares.length === 0) return Math.min(nextAt - now, LEASE_MS);
    for (const delivery of await deliveries.lease(now, now + LEASE_MS, shares)) {
      const sent = deliver(delivery)
        .catch((error) => log.warn({ err: error, delivery: delivery.id }, "Could not record a webhook's attempt"))
        .finally(() => {
          sending.delete(sent);
          wake.resolve();
        });
      sending.set(sent, delivery.lane);
    }
    return 0;
  }

  const loop = (async () => {
    while (!stop.signal.aborted) {
      wake = Promise.withResolvers();
      const sleepMs = await sendDue().catch((error) => {
        log.warn({ err: error }, "Could not read the webhooks that are due");
        return SECOND_MS;
      });
      const timer = setTimeout(wake.resolve, sleepMs);
      await wake.promise;
      clearTimeout(timer);
    }
  })();

  return async () => {
    stopListening();
    stop.abort();
    wake.resolve();
    await loop;
    await Promise.all(sending.keys());
  };
}
