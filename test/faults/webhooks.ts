import { Webhook } from "standardwebhooks";
import { ok } from "../support/client";
import { until } from "../support/tools";

export const ALLOW_RECEIVER = '[webhooks]\nallowed_hosts = ["127.0.0.1"]\n';

/**
 * A receiver that answers after `pauseMs()`. A webhook counts as delivered only if its sender is still there for the
 * answer, so one that a kill cuts off has to come again.
 */
export async function startReceiver(user, pauseMs) {
  const verifier = new Webhook(ok(await user.get("/v2/webhook-secret")).secret);
  const arrivals = [];
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      const body = await request.text().catch(() => null);
      if (body === null) return new Response(null, { status: 400 });
      const { type, data } = JSON.parse(body);
      const arrival = { id: request.headers.get("webhook-id"), subject: data.id ?? data.bulk_id, type, data };
      arrivals.push(arrival);
      try {
        verifier.verify(body, request.headers.toJSON());
      } catch (error) {
        arrival.signatureFault = error.message;
      }
      await Bun.sleep(pauseMs());
      arrival.answered = !request.signal.aborted;
      return new Response(null, { status: 204 });
    },
  });
  return { url: server.url.href, arrivals, [Symbol.asyncDispose]: () => server.stop(true) };
}

/** The event that tells the truth about each kind of subject, from what the API says of it in the end. */
const TRUE_EVENT = {
  async conversion(user, id) {
    const { status, error_code, output } = ok(await user.get(`/v2/conversions/${id}`));
    return { type: `conversion.${status}`, data: { status, error_code, output_file_id: output?.file_id ?? null } };
  },
  async job(user, id) {
    const job = ok(await user.get(`/v2/jobs/${id}`));
    const outputs = (job.outputs ?? []).map(({ download_url, ...output }) => output);
    return { type: `job.${job.status}`, data: { status: job.status, error_code: job.error_code, outputs } };
  },
  async bulk(user, id) {
    const { total, counts } = ok(await user.get(`/v2/bulks/${id}`));
    return { type: "bulk.finished", data: { total, counts } };
  },
};

function faultOf(arrivals, truth) {
  if (!arrivals.some(({ answered }) => answered)) return "was never delivered";
  if (new Set(arrivals.map(({ id }) => id)).size > 1) return "was repeated under another webhook-id";
  const isTrue = ({ type, data }) =>
    type === truth.type && Object.entries(truth.data).every(([key, value]) => Bun.deepEquals(data[key], value));
  const untrue = arrivals.find((arrival) => !isTrue(arrival));
  return untrue ? `said ${JSON.stringify(untrue)}, and not ${JSON.stringify(truth)}` : null;
}

/** Waits for the webhooks of jobs that have all ended, and describes each that is missing, untrue or badly signed. */
export async function webhookFaults({ user, receiver, webhooks }) {
  if (!receiver) return [];
  function allAreDelivered() {
    const delivered = new Set(receiver.arrivals.filter(({ answered }) => answered).map(({ subject }) => subject));
    return webhooks.keys().every((id) => delivered.has(id));
  }
  // Those that never come are named below.
  await until(allAreDelivered, "the webhooks").catch(() => {});

  const faults = receiver.arrivals
    .filter(({ signatureFault }) => signatureFault)
    .map(({ subject, signatureFault }) => `webhook of ${subject}: ${signatureFault}`);
  const bySubject = Map.groupBy(receiver.arrivals, ({ subject }) => subject);
  for (const [id, kind] of webhooks) {
    const fault = faultOf(bySubject.get(id) ?? [], await TRUE_EVENT[kind](user, id));
    if (fault) faults.push(`webhook of ${kind} ${id} ${fault}`);
  }
  return faults;
}
