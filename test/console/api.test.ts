import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { apiClient, fileAt, ok, order, PNG, refused } from "../support/client";
import { inputPath } from "../support/folders";
import { startService } from "../support/service";
import { consoleClient, firstLink, PASSWORD, queryDatabase, redeem, signIn, tokenOf } from "./client";

const NO_ID = "00000000-0000-4000-8000-000000000000";

let service;
let admin;
let accounts = 0;

beforeAll(async () => {
  service = await startService({ toml: "[tiers.free]\nmax_file_mb = 1\ndaily_conversions = 2\n" });
  admin = consoleClient(service, await redeem(service, firstLink(service)));
});

afterAll(() => service.stop("SIGKILL"));

const invite = async (tier = "pro") =>
  ok(await admin.post("/admin/accounts", { name: `person-${++accounts}`, tier }), 201);
const person = async (tier) => consoleClient(service, await redeem(service, (await invite(tier)).link));
const signedOut = async (client) => refused(await client.get("/me"), 401, "unauthorized");

async function converted(client, file) {
  const { id } = ok(await client.post("/conversions", order(file)), 202);
  const job = ok(await client.get(`/conversions/${id}?wait=60`));
  expect(job.status).toBe("completed");
  return job;
}

const inDatabase = (sql, ...values) => queryDatabase(service, sql, ...values);

describe("links", () => {
  test("the first is private, stays out of the log, and works once", async () => {
    expect(admin.account).toMatchObject({ name: "admin", admin: true });
    expect(statSync(join(service.dataDir, "initial-link")).mode & 0o777).toBe(0o600);
    expect(service.log()).not.toContain(tokenOf(firstLink(service)));
    refused(await redeem(service, firstLink(service)), 401, "unauthorized");
  });

  test("a short password does not spend one, and of several who race for it one wins", async () => {
    const { link } = await invite();
    expect(refused(await redeem(service, link, "too short"), 400, "invalid_request").field).toBe("password");
    const replies = await Promise.all([1, 2, 3].map(() => redeem(service, link)));
    expect(replies.map(({ status }) => status).sort()).toEqual([200, 401, 401]);
  });

  test("a link is no session, a session is no link, and both expire", async () => {
    const { id, link } = await invite();
    const user = await person();
    await signedOut({ get: (path) => user.get(path, { cookie: `convertd_session=${tokenOf(link)}` }) });
    refused(await redeem(service, `#/setup?token=${user.cookie.split("=")[1]}`), 401, "unauthorized");
    inDatabase("update tickets set expires_at = ? where account_id in (?, ?)", Date.now(), id, user.account.id);
    refused(await redeem(service, link), 401, "unauthorized");
    await signedOut(user);
  });
});

describe("sessions", () => {
  test("the cookie is HttpOnly, SameSite and for /api/v1 alone, and signing out ends it", async () => {
    const reply = await signIn(service, "admin");
    const flags = reply.headers.get("set-cookie").split("; ").slice(1);
    expect(flags.sort()).toEqual(["HttpOnly", "Max-Age=604800", "Path=/api/v1", "SameSite=Strict"]);
    const user = consoleClient(service, reply);
    expect(ok(await user.get("/session"))).toEqual(ok(await user.get("/me")));
    expect((await user.send("DELETE", "/session")).headers.get("set-cookie")).toContain("Max-Age=0");
    await signedOut(user);
    expect(ok(await user.get("/session"))).toEqual({ account: null });
  });

  test("behind an https address, the cookie is Secure and follows the path", async () => {
    await using proxied = await startService({ env: { CONVERTD_SERVER_PUBLIC_URL: "https://files.example/convert" } });
    expect(firstLink(proxied)).toStartWith("https://files.example/convert/#/setup?token=");
    const cookie = (await redeem(proxied, firstLink(proxied))).headers.get("set-cookie");
    expect(cookie.split("; ")).toEqual(expect.arrayContaining(["Secure", "Path=/convert/api/v1"]));
  });

  test("passwords are stored as argon2id, and tokens as hashes", async () => {
    const user = await person();
    const [{ hash }] = inDatabase("select hash from passwords where account_id = ?", user.account.id);
    expect(hash).toStartWith("$argon2id$");
    expect(await Bun.password.verify(PASSWORD, hash)).toBe(true);
    const kept = JSON.stringify([inDatabase("select * from tickets"), await service.audit(), service.log()]);
    for (const secret of [PASSWORD, user.cookie.split("=")[1]]) expect(kept).not.toContain(secret);
  });

  test("a change needs the session's own CSRF token, and signing in needs our own page", async () => {
    const user = await person();
    for (const token of ["", admin.csrf_token]) {
      refused(await user.post("/me/api-keys", {}, { "x-csrf-token": token }), 403, "csrf_failed");
      refused(await user.send("DELETE", "/session", undefined, { "x-csrf-token": token }), 403, "csrf_failed");
    }
    refused(await admin.post("/admin/doctor", {}, { "x-csrf-token": "" }), 403, "csrf_failed");
    const body = { name: "admin", password: PASSWORD, token: "x" };
    for (const path of ["/session", "/setup"]) {
      for (const headers of [{ "content-type": "text/plain" }, { "sec-fetch-site": "same-site" }])
        refused(await consoleClient(service).post(path, body, headers), 403, "csrf_failed");
    }
  });

  test("a password change ends every other session", async () => {
    const first = await person();
    const { name } = first.account;
    const second = consoleClient(service, await signIn(service, name));
    const change = (current_password) => first.post("/me/password", { current_password, password: "a longer new one" });
    expect(refused(await change("not the one"), 400, "invalid_request").field).toBe("current_password");
    ok(await consoleClient(service, await change(PASSWORD)).get("/me"));
    for (const old of [first, second]) await signedOut(old);
    refused(await signIn(service, name), 401, "unauthorized");
    ok(await signIn(service, name, "a longer new one"));
  });

  test("a reset ends the sessions, the password and earlier links", async () => {
    const user = await person();
    const { link } = ok(await admin.post(`/admin/accounts/${user.account.id}/reset-password`));
    await signedOut(user);
    refused(await signIn(service, user.account.name), 401, "unauthorized");
    const later = await service.cli("account", "reset-password", user.account.name);
    refused(await redeem(service, link), 401, "unauthorized");
    ok(await redeem(service, later));
  });

  test("disabling ends the sessions for good", async () => {
    const user = await person();
    const setDisabled = async (disabled) => ok(await admin.post(`/admin/accounts/${user.account.id}`, { disabled }));
    await setDisabled(true);
    await signedOut(user);
    refused(await signIn(service, user.account.name), 401, "unauthorized");
    await setDisabled(false);
    await signedOut(user);
    ok(await signIn(service, user.account.name));
  });

  test("failures are throttled by name and by address, and do not tell which names exist", async () => {
    await using own = await startService();
    ok(await redeem(own, firstLink(own)));
    for (let count = 0; count < 6; count++) ok(await signIn(own, "admin"));
    const burst = (names) => Promise.all(names.map((name) => signIn(own, name, "wrong password")));
    const byName = await burst(Array(7).fill("admin"));
    expect(byName.map(({ status }) => status).sort()).toEqual([401, 401, 401, 401, 401, 429, 429]);
    const locked = await signIn(own, "admin");
    refused(locked, 429, "rate_limited");
    expect(Number(locked.headers.get("retry-after"))).toBeGreaterThan(0);

    const byAddress = await burst(Array.from({ length: 40 }, (_, index) => `nobody-${index}`));
    expect(byAddress.filter(({ status }) => status === 429).length).toBeGreaterThanOrEqual(10);
    const [known, unknown] = [byName, byAddress].map((replies) => replies.find(({ status }) => status === 401).text);
    expect(unknown).toBe(known);
  });
});

describe("access", () => {
  test("a cookie is never valid on /v1 or /v2, nor a key on /api/v1", async () => {
    const { key } = service.admin();
    const anyone = apiClient(service.url);
    for (const headers of [{ cookie: admin.cookie }, { authorization: `Bearer ${admin.cookie.split("=")[1]}` }]) {
      for (const path of ["/v1/formats", "/v2/conversions"])
        refused(await anyone.get(path, headers), 401, "unauthorized");
    }
    const keyed = [{ authorization: `Bearer ${key}` }, { "x-api-key": key }, { cookie: `convertd_session=${key}` }];
    for (const headers of keyed) {
      for (const path of ["/me", "/formats", "/admin/accounts"])
        refused(await anyone.get(`/api/v1${path}`, headers), 401, "unauthorized");
    }
  });

  test("only an admin reaches the admin routes, for as long as they are one", async () => {
    const user = await person("max");
    const self = `/accounts/${user.account.id}`;
    for (const path of [
      "/accounts",
      "/queue",
      "/stats",
      "/audit",
      "/audit/export",
      "/keys",
      "/failures",
      "/missing-packages",
    ])
      refused(await user.get(`/admin${path}`), 403, "admin_required");
    for (const path of [
      "/accounts",
      self,
      `${self}/reset-password`,
      "/doctor",
      `${self}/cancel-jobs`,
      "/jobs/1/cancel",
    ])
      refused(await user.post(`/admin${path}`, { name: "x", tier: "max", admin: true }), 403, "admin_required");

    ok(await admin.post(`/admin${self}`, { admin: true }));
    for (const change of [{ admin: false }, { disabled: true }])
      refused(await user.post(`/admin${self}`, change), 400, "invalid_request");
    ok(await admin.post(`/admin${self}`, { admin: false }));
    refused(await user.get("/admin/queue"), 403, "admin_required");
  });

  test("nobody reaches another's files, conversions or keys, not even an admin", async () => {
    const owner = await person();
    const file = ok(await owner.upload(), 201);
    const job = await converted(owner, file);
    const key = ok(await owner.post("/me/api-keys"), 201);
    for (const other of [await person(), admin]) {
      const own = ok(await other.upload(), 201);
      const replies = await Promise.all([
        ...["", "/content"].map((end) => other.get(`/files/${file.id}${end}`)),
        ...["", "/output"].map((end) => other.get(`/conversions/${job.id}${end}`)),
        ...["cancel", "retry"].map((action) => other.post(`/conversions/${job.id}/${action}`)),
        ...[`/files/${file.id}`, `/me/api-keys/${key.id}`].map((path) => other.send("DELETE", path)),
        other.get(`/downloads?ids=${own.id},${file.id}`),
        other.post("/conversions", order(file)),
      ]);
      for (const reply of replies) refused(reply, 404, "not_found");
      for (const list of ["/files", "/conversions", "/me/api-keys"])
        expect(JSON.stringify(ok(await other.get(list)))).not.toMatch(new RegExp(`${file.id}|${job.id}|${key.id}`));
    }
    expect((await owner.get(`/files/${file.id}/content`)).bytes).toEqual(new Uint8Array(PNG.bytes));
    ok(await apiClient(service.url, key.key).get("/v1/formats"));
  });

  test("an uploaded page or SVG is only ever a sandboxed attachment", async () => {
    for (const file of [fileAt(inputPath("page.html"), "text/html"), fileAt(inputPath("logo.svg"), "image/svg+xml")]) {
      const { headers } = await admin.get(`/files/${ok(await admin.upload(file), 201).id}/content?inline=1`);
      expect(headers.get("content-disposition")).toStartWith("attachment");
      expect(headers.get("content-security-policy")).toContain("sandbox");
    }
  });

  test("the free tier converts within its limits, and gets nothing that is for scripts", async () => {
    const user = await person("free");
    refused(await user.post("/me/api-keys"), 403, "tier_required");
    const large = { ...PNG, bytes: Buffer.concat([PNG.bytes, Buffer.alloc(1_100_000)]) };
    refused(await user.upload(large), 413, "file_too_large");
    const file = ok(await user.upload(), 201);
    expect((await user.post("/conversions/bulk", { items: [order(file)] })).json.error.code).toMatch(/tier|bulk/);
    for (const path of ["/webhook-secret", "/webhook-deliveries"]) refused(await user.get(path), 404, "not_found");
    for (const path of ["/convert", "/run"]) refused(await user.post(path), 404, "not_found");
    await converted(user, file);
    await converted(user, file);
    refused(await user.post("/conversions", order(file)), 429, "daily_limit_reached");
  });

  test("a cookie cannot order a webhook", async () => {
    const item = order({ id: NO_ID });
    const hook = { webhook_url: `${service.url}/healthz` };
    const replies = [
      await admin.post("/conversions", { ...item, ...hook }),
      await admin.post("/conversions/bulk", { items: [item], ...hook }),
      await admin.post("/conversions/bulk", { items: [item, { ...item, ...hook }] }),
      await admin.post("/jobs", { inputs: [NO_ID], steps: [{ op: "merge" }], ...hook }),
    ];
    for (const reply of replies) expect(refused(reply, 400, "invalid_request").message).toContain("needs an API key");
  });

  test("minting is no way round the rate limits", async () => {
    const user = await person();
    const mint = () => user.post("/me/api-keys", { requests_per_minute: 0, requestsPerMinute: 0 });
    const replies = await Promise.all(Array.from({ length: 14 }, mint));
    expect(replies.filter(({ status }) => status === 201)).toHaveLength(10);
    const { id } = user.account;
    expect(inDatabase("select distinct requests_per_minute as rate from api_keys where account_id = ?", id)).toEqual([
      { rate: null },
    ]);
    inDatabase(
      `insert into api_keys (id, account_id, prefix, hash, scopes, created_at)
       select id || '2', account_id, prefix || '2', hash || '2', scopes, created_at from api_keys where account_id = ?`,
      id,
    );
    refused(await mint(), 409, "wrong_state");
  });
});

test("console.enabled = false leaves no page, no API and no link", async () => {
  await using off = await startService({ toml: "[console]\nenabled = false\n" });
  for (const path of ["/", "/console/app.js", "/api/v1/session", "/api/v1/me", "/api/v1/admin/queue"])
    refused(await off.admin().get(path), 404, "not_found");
  refused(await signIn(off, "admin"), 404, "not_found");
  expect(readdirSync(off.dataDir)).not.toContain("initial-link");
  ok(await off.admin().get("/v1/formats"));
});
