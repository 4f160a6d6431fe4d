import { expect, test } from "bun:test";
import { apiClient, ok, order, PNG, refused } from "../support/client";
import { sharedService, startService } from "../support/service";

test("the key is checked before the body is read", async () => {
  const service = await sharedService();
  const nobody = apiClient(service.url);
  refused(await nobody.post("/v1/conversions", "{"), 401, "unauthorized");
  refused(await nobody.get("/v1/formats", { "x-api-key": "cvd_unknown" }), 401, "unauthorized");
  ok(await nobody.get("/v1/formats", { "x-api-key": service.admin().key }));
  expect(
    (await nobody.get("/v1/formats", { origin: "http://localhost" })).headers.has("access-control-allow-origin"),
  ).toBe(false);
});

test("each write needs its scope, and reads need none", async () => {
  const user = await (await sharedService()).user({ scopes: "files:delete" });
  const id = crypto.randomUUID();
  for (const path of ["files/presign-upload", `files/${id}/finalize`, "conversions", "conversions/bulk"]) {
    refused(await user.post(`/v1/${path}`, {}), 403, "insufficient_scope");
  }
  refused(await user.remove({ id }), 404, "not_found");
  refused(await user.get(`/v1/conversions/${id}`), 404, "not_found");
});

test("admin commands take effect on the next request", async () => {
  const service = await sharedService();
  const user = await service.user({ tier: "pro" });
  for (const [command, status] of [
    [["account", "set", user.account, "--tier", "free"], 403],
    [["account", "set", user.account, "--tier", "max"], 200],
    [["account", "disable", user.account], 401],
    [["account", "enable", user.account], 200],
    [["key", "revoke", user.key.slice(0, 12)], 401],
  ]) {
    await service.cli(...command);
    expect((await user.get("/v1/formats")).status, command.join(" ")).toBe(status);
  }
  const events = (await service.audit()).filter(({ account }) => account === user.account).map(({ event }) => event);
  expect(events).toEqual([
    "account.created",
    "key.created",
    "account.tier_set",
    "account.tier_set",
    "account.disabled",
    "account.enabled",
    "key.revoked",
  ]);
});

test("another account's objects do not exist", async () => {
  const service = await sharedService();
  const owner = service.admin();
  const other = await service.user();
  const reservation = await owner.stage(PNG);
  refused(await other.finalize(reservation, PNG), 404, "not_found");
  const file = ok(await owner.finalize(reservation, PNG), 201);
  const job = await owner.convert(order(file));
  for (const reply of [
    await other.finalize(reservation, PNG),
    await other.submit(order(file)),
    await other.remove(file),
    await other.get(`/v1/conversions/${job.id}`),
    await other.get(`/v1/conversions/${job.id}/output`),
  ]) {
    refused(reply, 404, "not_found");
  }
});

test("a refused conversion costs no conversion token, and a 429 costs no request token", async () => {
  const user = await (await sharedService()).user({ requests: 6, conversions: 1 });
  const file = await user.upload();
  refused(await user.submit(order(file, "exe")), 400, "unsupported_target");
  ok(await user.submit(order(file)), 202);
  for (let i = 0; i < 5; i++) refused(await user.submit(order(file)), 429, "conversion_rate_limited");
  ok(await user.get("/v1/formats"));
  ok(await user.get("/v1/formats"));
  const reply = await user.get("/v1/formats");
  refused(reply, 429, "rate_limited");
  expect(["limit", "remaining"].map((name) => reply.headers.get(`x-ratelimit-${name}`))).toEqual(["6", "0"]);
  expect(Number(reply.headers.get("x-ratelimit-reset"))).toBeGreaterThan(Date.now() / 1000);
});

test("the free tier's rules apply once it is opened, and debt and daily counts survive a kill", async () => {
  await using service = await startService({ toml: "[tiers.free]\napi_access = true\ndaily_conversions = 2" });
  const free = await service.user({ tier: "free" });
  const pro = await service.user({ tier: "pro", conversions: 2 });
  const freeFile = await free.upload();
  const proFile = await pro.upload();
  expect(ok(await free.get("/v1/formats")).formats["image/png"].avif).toBeUndefined();
  expect(Date.parse(freeFile.expires_at) - Date.parse(freeFile.created_at)).toBe(24 * 3600_000);
  refused(await free.presign({ ...PNG, bytes: { length: 10 * 2 ** 20 + 1 } }), 413, "file_too_large");
  refused(await free.submit(order(freeFile, "avif")), 403, "tier_required");
  refused(await free.submit(order(freeFile, "jpg", { preserve_metadata: true })), 403, "tier_required");
  refused(await free.bulk([order(freeFile)]), 403, "tier_required");
  await free.enqueue(order(freeFile));
  await free.enqueue(order(freeFile));
  refused(await pro.bulk(Array(21).fill(order(proFile))), 400, "bulk_too_large");
  ok(await pro.bulk(Array(12).fill(order(proFile))), 202);

  await service.stop("SIGKILL");
  await service.start();
  refused(await free.submit(order(freeFile)), 429, "daily_limit_reached");
  const inDebt = await pro.submit(order(proFile));
  refused(inDebt, 429, "conversion_rate_limited");
  expect(Number(inDebt.headers.get("retry-after"))).toBeGreaterThan(200);
});
