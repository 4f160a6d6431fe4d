import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { Webhook } from "standardwebhooks";
import { DELIVERY_PAUSES_MS, webhookUrlProblem } from "../../src/core/webhooks";
import { afterAttempt } from "../../src/worker/webhooks";
import { fileAt, ok, order, refused } from "../support/client";
import { inputPath } from "../support/folders";
import { sharedService, startService } from "../support/service";
import { until } from "../support/tools";

function receiver(answer = () => new Response()) {
  const calls = [];
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      calls.push({ headers: request.headers.toJSON(), body: await request.text() });
      return answer();
    },
  });
  const toml = `[webhooks]\nallowed_hosts = ["${server.url.host}"]`;
  return { calls, toml, url: server.url.href, [Symbol.dispose]: () => server.stop(true) };
}

const deliveries = async (user) => ok(await user.get("/v2/webhook-deliveries")).items;

test("a conversion and a bulk each call once, signed for their account", async () => {
  using hooks = receiver();
  await using service = await startService({ toml: hooks.toml });
  const user = service.admin();
  const file = await user.upload();
  const broken = await user.upload(fileAt(inputPath("cut.jpg")));
  const items = [
    order(file, "jpg", { webhook_url: hooks.url }),
    order(broken, "jpg", { webhook_url: hooks.url }),
    order(file),
  ];
  const bulk = ok(await user.post("/v2/conversions/bulk", { items, webhook_url: hooks.url }), 202);
  await until(
    async () => (await deliveries(user)).filter(({ status }) => status === "delivered").length === 3,
    "three deliveries",
  );

  const verifier = async (who) => new Webhook(ok(await who.get("/v2/webhook-secret")).secret);
  const own = await verifier(user);
  const foreign = await verifier(await service.user());
  const events = hooks.calls
    .map(({ body, headers }) => own.verify(body, headers))
    .sort((a, b) => a.type.localeCompare(b.type));
  expect(events).toMatchObject([
    { type: "bulk.finished", data: { bulk_id: bulk.bulk_id, counts: { completed: 2, failed: 1 } } },
    { type: "conversion.completed", data: { id: bulk.items[0].conversion_id } },
    { type: "conversion.failed", data: { error_code: "corrupt_input" } },
  ]);
  expect(() => foreign.verify(hooks.calls[0].body, hooks.calls[0].headers)).toThrow();
});

test("a redirect is not followed, and the delivery is tried again after a kill", async () => {
  using elsewhere = receiver();
  let isUp = false;
  using hooks = receiver(() => (isUp ? new Response() : Response.redirect(elsewhere.url, 307)));
  await using service = await startService({ toml: hooks.toml });
  const user = service.admin();
  const file = await user.upload();
  refused(
    await user.post("/v2/conversions", order(file, "jpg", { webhook_url: elsewhere.url })),
    400,
    "invalid_request",
  );
  ok(await user.post("/v2/conversions", order(file, "jpg", { webhook_url: hooks.url })), 202);
  await until(async () => (await deliveries(user))[0]?.attempts.length, "the first attempt");
  await service.stop("SIGKILL");
  isUp = true;
  await service.start();
  const { attempts } = await until(
    async () => (await deliveries(user)).find(({ status }) => status === "delivered"),
    "the delivery",
  );
  expect([attempts[0].status, attempts.at(-1).status, elsewhere.calls]).toEqual([307, 200, []]);
  expect(new Set(hooks.calls.map(({ headers, body }) => headers["webhook-id"] + body)).size).toBe(1);
});

test("by default no host is allowed", async () => {
  using hooks = receiver();
  const user = (await sharedService()).admin();
  const reply = await user.post("/v2/conversions", order(await user.upload(), "jpg", { webhook_url: hooks.url }));
  expect(refused(reply, 400, "invalid_request")).toMatchObject({
    field: "webhook_url",
    message: expect.stringContaining("allowed_hosts"),
  });
});

test("a URL is accepted only if it leads to a listed host", () => {
  const parts = fc.constantFrom("a.test", "b.test", "A.TEST", "@", ".", ":", "/", "\\", "#", "?", ":81", ":82", "%2e");
  const holds = (parts) => {
    const url = `http://${parts.join("")}`;
    if (!webhookUrlProblem(url, ["a.test:81"])) expect(new URL(url).host).toBe("a.test:81");
  };
  fc.assert(fc.property(fc.array(parts, { maxLength: 6 }), holds), { seed: 1, numRuns: 3000 });
  expect(
    ["https://A.test/x", "ftp://a.test/", "http://a.test.b.test/"].map((url) => !webhookUrlProblem(url, ["a.test"])),
  ).toEqual([true, false, false]);
});

test("a delivery is given up after its last pause, or at a 410", () => {
  const after = (count, status) =>
    afterAttempt({ status: "pending", attempts: Array(count).fill({}) }, { status }).status;
  expect([after(DELIVERY_PAUSES_MS.length - 1, 500), after(DELIVERY_PAUSES_MS.length, 500), after(0, 410)]).toEqual([
    "pending",
    "failed",
    "failed",
  ]);
});
