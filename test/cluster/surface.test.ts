import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { consoleClient, firstLink, PASSWORD, redeem, signIn } from "../console/client";
import { apiClient, ok, order, PNG, refused } from "../support/client";
import { hasMinio } from "../support/minio";
import { until } from "../support/tools";
import { clusterOf } from "./nodes";

describe.skipIf(!hasMinio)("what a single machine answers, a PostgreSQL node answers", () => {
  let [cluster, node, admin, hooks] = [];
  const calls = [];

  beforeAll(async () => {
    hooks = Bun.serve({
      hostname: "127.0.0.1",
      port: 0,
      fetch: async (request) => Response.json(calls.push(await request.json())),
    });
    cluster = await clusterOf();
    node = await cluster.node(["--families", "image"], {
      CONVERTD_WEBHOOKS_ALLOWED_HOSTS: hooks.url.host,
      CONVERTD_METRICS_PUBLIC: "true",
    });
    admin = consoleClient(node, await redeem(node, firstLink(node)));
  });
  afterAll(async () => {
    await cluster[Symbol.asyncDispose]();
    await hooks.stop(true);
  });

  test("accounts, sessions and keys", async () => {
    const { id, link } = ok(await admin.post("/admin/accounts", { name: "ada", tier: "max" }), 201);
    refused(await admin.post("/admin/accounts", { name: "ada", tier: "max" }), 409, "already_exists");
    ok(await redeem(node, link));
    refused(await signIn(node, "ada", "not the password"), 401, "unauthorized");
    const first = consoleClient(node, await signIn(node, "ada"));
    const change = { current_password: PASSWORD, password: "a longer new one" };
    const ada = consoleClient(node, await first.post("/me/password", change));
    refused(await first.get("/me"), 401, "unauthorized");

    const key = ok(await ada.post("/me/api-keys"), 201);
    ok(await apiClient(node.url, key.key).get("/v1/formats"));
    ok(await ada.send("DELETE", `/me/api-keys/${key.id}`), 204);
    expect(ok(await ada.get("/me/api-keys")).items).toMatchObject([{ revoked_at: expect.any(String) }]);
    expect(await node.cli("key", "list")).toContain(key.prefix);
    ok(await ada.send("DELETE", "/session"), 204);

    ok(await admin.post(`/admin/accounts/${id}`, { tier: "pro", disabled: true, admin: true }));
    ok(await admin.post(`/admin/accounts/${id}/reset-password`));
    expect(ok(await admin.get("/admin/accounts")).items).toMatchObject([
      { name: "ada", tier: "pro", disabled: true, admin: true, has_password: false },
      { name: "admin", disabled: false, has_password: true },
    ]);
    const { items } = ok(await admin.get("/admin/audit"));
    expect(ok(await admin.get(`/admin/audit?cursor=${items[0].id}`)).items).toEqual(items.slice(1));
    expect((await admin.get("/admin/audit/export")).text.trim().split("\n")).toHaveLength(items.length + 1);
  });

  test("a bulk, its webhook, and the lists and figures that count it", async () => {
    const script = node.admin();
    const file = ok(await admin.upload(PNG), 201);
    const items = [order(file), order(file, "webp")];
    ok(await script.post("/v2/conversions/bulk", { items, webhook_url: hooks.url.href }), 202);
    await until(() => calls.length, "the bulk's webhook");
    expect(calls).toMatchObject([{ type: expect.stringMatching(/^bulk\./) }]);

    const done = ok(await admin.get("/conversions?status=completed&name=QUAD")).items;
    expect(done).toHaveLength(2);
    expect(ok(await admin.get("/files?name=%25")).items).toEqual([]);
    expect((await admin.get(`/files/${file.id}/content`)).bytes).toEqual(new Uint8Array(PNG.bytes));
    const { steps } = ok(await admin.get("/admin/stats"));
    expect(steps.reduce((sum, { completed }) => sum + completed, 0)).toBe(2);

    cluster.query(`update jobs set status = 'queued', completed_at = null where id = '${done[0].id}'`);
    expect(ok(await admin.get("/admin/queue"))).toMatchObject({
      families: [{ family: "image", queued: 1, running: 0, oldest_queued_at: done[0].queued_at }],
      items: [{ id: done[0].id, account: "admin" }],
    });
    expect((await apiClient(node.url).get("/metrics")).text).toContain('convertd_queue_depth{family="image"} 1\n');
    expect(ok(await admin.post(`/conversions/${done[0].id}/cancel`)).status).toBe("cancelled");
  });

  test("the sweep that follows a restart removes what has expired", async () => {
    await node.admin().upload();
    ok(await node.admin().presign(PNG));
    expect(await node.stop()).toBe(0);
    cluster.query("update files set expires_at = 1; update reservations set expires_at = 1");
    cluster.query("update jobs set completed_at = 1");
    await node.start();
    const left = ["files", "reservations", "jobs", "job_files", "pending_deletions"].map(
      (table) => `(select count(*) from ${table})`,
    );
    await until(() => cluster.query(`select ${left.join(" + ")}`) === "0", "the sweep");
    expect(node.log()).not.toMatch(/"level":\s*("error"|50)/);
  });

  test("a database URL that cannot be parsed is refused without its password", async () => {
    const url = "postgres://convertd:hunter2/#@127.0.0.1:1/none";
    const message = await cluster.node([], { CONVERTD_DATABASE_URL: url }).catch((error) => error.message);
    expect(message).toContain("PostgreSQL");
    expect(message).not.toContain("hunter2");
  });
});
