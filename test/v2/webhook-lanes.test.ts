import { expect, test } from "bun:test";
import { laneOf, shareSenders } from "../../src/core/webhook-lanes";
import { sendRequest } from "../../src/worker/outgoing-request";
import { pdfSaying } from "../gotenberg/listeners";
import { file, startGotenberg } from "../gotenberg/rig";
import { ok, order } from "../support/client";
import { until } from "../support/tools";

/** Answers at /quick, and hangs at any other path. */
function receiver() {
  const seen = { quick: 0, hanging: 0, givenUp: 0 };
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    idleTimeout: 0,
    fetch(request) {
      if (request.url.endsWith("/quick")) return new Response(`${++seen.quick}`);
      seen.hanging++;
      request.signal.addEventListener("abort", () => seen.givenUp++);
      return new Promise(() => {});
    },
  });
  return { seen, url: server.url.origin, [Symbol.dispose]: () => void server.stop(true) };
}

const laneTo = ({ url }) => laneOf({ accountId: "a", url });

test("a hung receiver holds up neither the account's other receivers nor another account", async () => {
  using shared = receiver();
  using first = receiver();
  using second = receiver();
  const other = laneTo(first) === laneTo(shared) ? second : first;
  const port = await startGotenberg({ toml: '[webhooks]\nallowed_hosts = ["127.0.0.1"]' });
  await using service = port.service;
  const [heavy, light] = [service.admin(), await service.user()];
  const [mine, theirs] = await Promise.all([heavy.upload(), light.upload()]);
  const pdf = file("a.pdf", await pdfSaying("one"));
  async function flatten(url) {
    const headers = { "gotenberg-webhook-url": url, "gotenberg-webhook-error-url": url };
    expect((await port.post("/forms/pdfengines/flatten", { files: pdf }, headers)).status).toBe(204);
  }

  const items = Array(20).fill(order(mine, "jpg", { webhook_url: `${shared.url}/hang` }));
  await flatten(`${shared.url}/hang`);
  ok(await heavy.post("/v2/conversions/bulk", { items }), 202);
  await until(() => shared.seen.hanging >= 16, "the receiver to hold 16");

  ok(await light.post("/v2/conversions", order(theirs, "jpg", { webhook_url: `${shared.url}/quick` })), 202);
  await flatten(`${other.url}/quick`);
  await until(() => shared.seen.quick + other.seen.quick === 2, "the other webhooks");
  expect(shared.seen).toEqual({ quick: 1, hanging: 16, givenUp: 0 });
});

test("however many requests hang, an idle lane of another account gets a sender", () => {
  const lanesOf = (account, count) => Array.from({ length: count }, (_, port) => `${account} host ${port}`);
  const crowd = Array.from({ length: 20 }, (_, account) => lanesOf(account, 200)).flat();
  const due = (lanes) => lanes.map((lane) => ({ lane, nextAt: 1 }));
  const underWay = shareSenders(due(crowd), [], 1).shares.flatMap(({ lane, count }) => Array(count).fill(lane));
  expect(underWay).toHaveLength(20 * 128);
  const lanes = [...due([...crowd, "new host 1"]), { lane: "later host 1", nextAt: 9 }];
  expect(shareSenders(lanes, underWay, 1)).toEqual({ shares: [{ lane: "new host 1", count: 1 }], nextAt: 9 });
});

test("more hung requests than fetch runs at once leave room for the next", async () => {
  using hooks = receiver();
  const stop = new AbortController();
  const send = (path) =>
    sendRequest(hooks.url + path, { method: "POST", headers: {}, body: Buffer.from("{}"), signal: stop.signal });
  const hung = Promise.allSettled(Array.from({ length: 260 }, () => send("/hang")));
  await until(() => hooks.seen.hanging === 260, "all to arrive");
  using answer = await send("/quick");
  expect(answer.status).toBe(200);
  stop.abort();
  await hung;
  await until(() => hooks.seen.givenUp === 260, "all connections to close");
});
