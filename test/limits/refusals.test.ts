import { afterAll, beforeAll, expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { consoleClient, firstLink, PASSWORD, tokenOf } from "../console/client";
import { startGotenberg } from "../gotenberg/rig";
import { apiClient, formOf, ok, order, PNG, refused } from "../support/client";
import { until } from "../support/tools";

const MB = 1024 * 1024;
const FILE_START = '--b\r\nContent-Disposition: form-data; name="file"; filename="a.txt"\r\n\r\n';
const TOML = `
[limits]
account_conversions_per_minute = 2
failed_sign_ins_per_address = 2
[tiers.pro]
max_stored_mb = 20
[tiers.free]
api_access = true
daily_conversions = 1
`;

let gotenberg;
let service;
beforeAll(async () => {
  gotenberg = await startGotenberg({ toml: TOML, env: { CONVERTD_SERVER_TRUSTED_PROXIES: "127.0.0.0/8" } });
  ({ service } = gotenberg);
});
afterAll(() => service.stop("SIGKILL"));

/** Sends only a request's head. With no `bytes`, the body is to come in chunks. */
function begin(address, { key }, bytes, header = "Expect: 100-continue") {
  const { port, pathname } = new URL(address);
  const socket = connect(Number(port), "127.0.0.1").on("error", () => undefined);
  let received = "";
  socket.on("data", (chunk) => (received += chunk));
  const length = bytes ? `Content-Length: ${bytes}` : "Transfer-Encoding: chunked";
  const headers = [`X-API-Key: ${key}`, "Content-Type: multipart/form-data; boundary=b", length, header];
  socket.write(`POST ${pathname} HTTP/1.1\r\nHost: localhost\r\n${headers.join("\r\n")}\r\n\r\n`);
  return {
    socket,
    answer: () => until(() => /HTTP\/1.1 [2-5].*\r\n\r\n./s.exec(received) && received, "an answer", 10_000),
    [Symbol.dispose]: () => socket.destroy(),
  };
}

async function answerToHead(address, user, bytes) {
  using request = begin(address, user, bytes);
  const answer = await request.answer();
  expect(answer).not.toContain("100 Continue");
  return answer;
}

const convertingRoutes = () => [
  `${service.url}/v2/convert`,
  `${service.url}/v2/run`,
  `${gotenberg.url}/forms/pdfengines/merge`,
];
const formFolders = () => readdirSync(join(service.dataDir, "scratch")).filter((name) => name.startsWith("form"));
const text = (bytes) => ({ name: "a.txt", mime: "text/plain", bytes: Buffer.alloc(bytes, "words\n") });

function convert(user, key) {
  const headers = { prefer: "respond-async", "idempotency-key": key };
  return user.post("/v2/convert", formOf(PNG, { target_format: "jpg" }), headers);
}

test.each([
  ["a key's rate", { conversions: 1 }, "convertd key create --conversions-per-minute"],
  ["the daily limit", { tier: "free" }, "tiers.free.daily_conversions"],
])("%s refuses a form by its head, and a repeat still gets its answer", async (_, settings, remedy) => {
  const user = await service.user(settings);
  const first = ok(await convert(user, "once"), 202);
  for (const route of convertingRoutes()) {
    const answer = await answerToHead(route, user, 5 * MB);
    expect(answer).toContain("HTTP/1.1 429");
    expect(answer).toContain(remedy);
  }
  expect(ok(await convert(user, "once"), 202)).toEqual(first);
  expect((await convert(user, "another")).status).toBe(429);
  ok(await user.post("/v2/files", formOf(PNG, {})), 201);
});

test("curl uploads nothing of a file that is refused, and all of one that is not", async () => {
  const user = await service.user({ tier: "pro" });
  async function upload(bytes) {
    const command = [
      "curl",
      "-s",
      "-o",
      "/dev/null",
      "-w",
      "%{http_code} %{size_upload}",
      "--expect100-timeout",
      "600",
    ];
    const form = ["-H", `X-API-Key: ${user.key}`, "-F", "file=@-;filename=a.txt", `${service.url}/v2/files`];
    const curl = Bun.spawn([...command, ...form], { stdin: text(bytes).bytes });
    return (await curl.stdout.text()).split(" ").map(Number);
  }
  const [status, sent] = await upload(11 * MB);
  expect(status).toBe(201);
  expect(sent).toBeGreaterThan(11 * MB);
  expect(await upload(15 * MB)).toEqual([403, 0]);
});

test("the quota counts what is stored and what is arriving", async () => {
  const user = await service.user({ tier: "pro" });
  const files = `${service.url}/v2/files`;
  const upload = (bytes, headers) => user.post("/v2/files", formOf(text(bytes), {}), headers);
  const stored = ok(await upload(11 * MB, { "idempotency-key": "big" }), 201);
  for (const route of [files, ...convertingRoutes()]) {
    expect(await answerToHead(route, user, 19 * MB)).toMatch(/HTTP\/1.1 403.*tiers.pro.max_stored_mb/s);
  }
  const repeats = await Promise.all([1, 2, 3].map(() => upload(11 * MB, { "idempotency-key": "big" })));
  expect(repeats.map((reply) => ok(reply, 201))).toEqual([stored, stored, stored]);

  {
    using endless = begin(files, user);
    const chunk = FILE_START + "a".repeat(12 * MB);
    endless.socket.write(`${chunk.length.toString(16)}\r\n${chunk}\r\n`);
    expect(await endless.answer()).toContain("storage_limit_reached");
  }
  {
    using first = begin(files, user, 9 * MB);
    using second = begin(files, user, 9 * MB);
    expect(await Promise.any([first.answer(), second.answer()])).toContain("storage_limit_reached");
  }
  await until(() => formFolders().length === 0, "the broken upload to end");
  // Together these fill the quota exactly, so no byte may be counted twice.
  for (const reply of await Promise.all([1, 2, 3].map(() => upload(3 * MB)))) ok(reply, 201);
  expect(await answerToHead(files, user, 1000)).toContain("storage_limit_reached");

  // This client reads nothing until it has sent everything, as Python's urllib does.
  using closing = begin(files, user, 30 * MB, "Connection: close");
  expect(await new Promise((sent) => closing.socket.write(Buffer.alloc(30 * MB), sent))).toBeFalsy();
  expect(await closing.answer()).toContain("storage_limit_reached");
});

test("a second key adds nothing to the account's rate of conversions", async () => {
  const user = await service.user();
  const second = apiClient(service.url, await service.cli("key", "create", "--account", user.account));
  const file = await user.upload();
  await user.enqueue(order(file));
  await second.enqueue(order(file));
  for (const client of [user, second]) {
    const { message } = refused(await client.submit(order(file)), 429, "conversion_rate_limited");
    expect(message).toContain("limits.account_conversions_per_minute");
  }
});

test("behind a trusted proxy, each client has its own throttle, and its address is recorded", async () => {
  const from = (client) => ({ "x-forwarded-for": `203.0.113.200, ${client}` });
  const post = (path, body, client) => consoleClient(service).post(path, body, from(client));
  const guess = (client) => post("/session", { name: crypto.randomUUID(), password: "wrong" }, client);
  for (const _ of [1, 2]) refused(await guess("198.51.100.1"), 401, "unauthorized");
  const { message } = refused(await guess("198.51.100.1"), 429, "rate_limited");
  expect(message).toContain("limits.failed_sign_ins_per_address");
  refused(await guess("198.51.100.2"), 401, "unauthorized");

  const opened = await post("/setup", { token: tokenOf(firstLink(service)), password: PASSWORD }, "2001:db8::1");
  ok(await consoleClient(service, opened).post("/me/api-keys", {}, from("2001:db8::2")), 201);
  expect((await service.audit()).slice(-2)).toMatchObject([
    { event: "password.set", client: "2001:db8::1" },
    { event: "key.created", client: "2001:db8::2", by: "admin" },
  ]);
  await gotenberg.post("/forms/pdfengines/merge", {}, from("198.51.100.3"));
  await until(() => service.log().includes('"client":"198.51.100.3"'), "the log line");
  expect(service.log()).not.toContain("203.0.113.200");
});

test("a second key adds nothing to the account's rate of requests", async () => {
  const user = await service.user({ requests: 1 });
  const second = apiClient(service.url, await service.cli("key", "create", "--account", user.account));
  await service.stop("SIGKILL");
  await service.start({ CONVERTD_LIMITS_ACCOUNT_REQUESTS_PER_MINUTE: "2" });
  const list = (client) => client.get("/v2/jobs");
  ok(await list(user));
  expect(refused(await list(user), 429, "rate_limited").message).toContain("key create --requests-per-minute");
  ok(await list(second));
  expect(refused(await list(second), 429, "rate_limited").message).toContain("limits.account_requests_per_minute");
});
