import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { MARKER, sharedClamd } from "../support/clamd";
import { apiClient, fileAt, ok, order, PNG, refused } from "../support/client";
import { inputPath, tempDir } from "../support/folders";
import { BINARY, runBinary, sharedService, startService } from "../support/service";
import { freePort, tool, until } from "../support/tools";

test("the log is JSON that ties a request to its job, and holds no key or signature", async () => {
  await using service = await startService({ env: { CONVERTD_LOG_LEVEL: "debug" } });
  const user = service.admin();
  const reply = await user.post("/v1/conversions", order(await user.upload()), { "x-request-id": "from-the-proxy" });
  const job = await user.ended(reply.json.id);
  await user.save(job);
  expect(reply.headers.get("x-request-id")).toBe("from-the-proxy");
  await until(() => service.log().includes("Conversion completed"), "the job's line");
  const lines = service
    .log()
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(lines.filter((line) => line.job === job.id)).toEqual(
    expect.arrayContaining([
      expect.objectContaining({ request: "from-the-proxy", status: 202, account: "admin" }),
      expect.objectContaining({ msg: "Conversion completed" }),
    ]),
  );
  for (const secret of [user.key, new URL(job.output.download_url).searchParams.get("signature")])
    expect(service.log()).not.toContain(secret);
});

test("the text log is one readable line for each event", async () => {
  await using service = await startService({ env: { CONVERTD_LOG_FORMAT: "text" } });
  await until(() => service.log().includes("Listening"), "the line");
  expect(service.log()).toMatch(/^\d\d:\d\d:\d\d\.\d{3} info {2}Listening url=http:\/\/127\.0\.0\.1:\d+ /m);
});

test("metrics are absent by default, need their token, and count", async () => {
  refused(await (await sharedService()).admin().get("/metrics"), 404, "not_found");
  await using service = await startService({ clamd: await sharedClamd(), toml: '[metrics]\ntoken = "scraper"' });
  const user = service.admin();
  refused(await user.get("/metrics"), 401, "unauthorized");
  await user.convert(order(await user.upload()));
  await user.convert(order(await user.upload(fileAt(inputPath("cut.jpg")))));
  const infected = { ...PNG, bytes: Buffer.concat([PNG.bytes, Buffer.from(MARKER)]) };
  await user.finalize(await user.stage(infected), infected);
  const { text } = await apiClient(service.url, "scraper").get("/metrics");
  for (const line of [
    'conversion_duration_seconds_count{family="image"} 1',
    'conversion_failures_total{family="image",code="corrupt_input"} 1',
    'scans_total{result="clean"} 2',
    'scans_total{result="infected"} 1',
    'queue_depth{family="video"} 0',
    'queue_oldest_age_seconds{family="image"} 0',
    'http_requests_total{route="/v1/conversions",status="202"} 2',
  ]) {
    expect(text).toContain(`\nconvertd_${line}\n`);
  }
});

test("with certificate files the service speaks HTTPS, and a wrong key is named", async () => {
  const cwd = tempDir("tls");
  for (const name of ["a", "b"]) {
    const request =
      "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1";
    tool("openssl", ...request.split(" "), "-keyout", join(cwd, `${name}.key`), "-out", join(cwd, `${name}.pem`));
  }
  const address = `127.0.0.1:${freePort()}`;
  const env = {
    CONVERTD_SERVER_LISTEN: address,
    CONVERTD_ANTIVIRUS_MODE: "off",
    CONVERTD_SERVER_TLS_CERTIFICATE: "a.pem",
  };
  expect((await runBinary(["serve"], { cwd, env: { ...env, CONVERTD_SERVER_TLS_KEY: "b.key" } })).err).toContain(
    "is not the key of",
  );

  await using _ = Bun.spawn([BINARY, "serve"], {
    cwd,
    env: { ...env, CONVERTD_SERVER_TLS_KEY: "a.key" },
    stderr: "ignore",
  });
  const tls = { ca: readFileSync(join(cwd, "a.pem")) };
  await until(() => fetch(`https://${address}/healthz`, { tls }).catch(() => null), "HTTPS");
  const headers = { "x-api-key": readFileSync(join(cwd, "data/initial-key"), "utf8").trim() };
  const body = JSON.stringify({ filename: "a", size: 1, mime: "a/b" });
  const reply = await fetch(`https://${address}/v1/files/presign-upload`, { method: "POST", headers, body, tls });
  expect((await reply.json()).upload_url).toStartWith(`https://${address}/storage/`);
});

test.each([
  ["strips", ""],
  ["passes on", "/tools/convert"],
])("it works behind a proxy that %s its path prefix", async (_, kept) => {
  let service;
  using proxy = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      const { pathname, search } = new URL(request.url);
      if (!pathname.startsWith("/tools/convert/")) return new Response(null, { status: 502 });
      const { method, headers } = request;
      const body = request.body && (await request.bytes());
      return fetch(service.url + pathname.replace("/tools/convert", kept) + search, {
        method,
        headers,
        body,
        redirect: "manual",
      });
    },
  });
  const base = `${proxy.url}tools/convert`;
  await using started = await startService({ env: { CONVERTD_SERVER_PUBLIC_URL: `${base}/` } });
  service = started;
  const user = apiClient(base, service.admin().key);
  const job = await user.convert(order(await user.upload()));
  expect(job.output.download_url).toStartWith(`${base}/storage/`);
  await user.save(job);
  const { servers, paths } = ok(await user.get("/openapi.json"));
  expect([servers, Object.keys(paths).filter((path) => !/^\/v\d\//.test(path))]).toEqual([[{ url: base }], []]);
  ok(await user.get("/docs/start.js"));
});

test("open uploads and stored bytes are limited for each account, and free up again", async () => {
  await using service = await startService({ toml: "[limits]\nopen_uploads = 2\n[tiers.max]\nmax_stored_mb = 1" });
  const user = service.admin();
  const other = await service.user();
  const large = { ...PNG, bytes: Buffer.concat([PNG.bytes], 2 ** 20 - PNG.bytes.length) };
  const first = await user.stage(PNG);
  const second = await user.stage(large);
  refused(await user.presign(PNG), 429, "too_many_uploads");
  ok(await other.presign(PNG));
  const small = ok(await user.finalize(first, PNG), 201);
  const big = ok(await user.finalize(second, large), 201);
  refused(await user.presign(PNG), 403, "storage_limit_reached");
  expect((await user.convert(order(small))).status).toBe("completed");
  refused(await user.submit(order(small)), 403, "storage_limit_reached");
  ok(await user.remove(big), 204);
  expect((await user.convert(order(await user.upload()))).status).toBe("completed");
});
