import { describe, expect, test } from "bun:test";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { dirname, join } from "node:path";
import { gzipSync } from "node:zlib";
import { ConvertdError } from "../../src/core/errors";
import { createDownloader, createFetcher } from "../../src/worker/fetcher";
import { MARKER, sharedClamd } from "../support/clamd";
import { ok, order } from "../support/client";
import { atEnd, tempDir } from "../support/folders";
import { startService } from "../support/service";
import { freePort, tool, until } from "../support/tools";

const MB = 2 ** 20;
const css = (text, headers) => new Response(text, { headers: { "content-type": "text/css", ...headers } });
/** A style sheet that shows a word, so that the PDF's text tells whether it was loaded. */
const showing = (word) => `#${word}::after { content: "${word}" }`;

/** A server on loopback that records each request. */
function startSite() {
  const requests = [];
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch(request) {
      const { pathname, searchParams } = new URL(request.url);
      requests.push({ pathname, headers: request.headers });
      if (pathname === "/redirect")
        return new Response(null, { status: 302, headers: { location: searchParams.get("to"), "set-cookie": "a=b" } });
      if (pathname === "/loop") return new Response(null, { status: 307, headers: { location: "/loop" } });
      if (pathname === "/missing") return new Response("no", { status: 404 });
      if (pathname === "/gzip") return css(gzipSync("a {}"), { "content-encoding": "gzip" });
      if (pathname === "/bytes")
        return new Response(new Blob([Buffer.alloc(Number(searchParams.get("size")))]).stream());
      if (pathname === "/stall") return new Response(new ReadableStream({ start: (body) => body.enqueue("a") }));
      if (pathname === "/infected") return css(`${showing("infected")} /* ${MARKER} */`);
      return css(showing(pathname.slice(1)));
    },
  });
  atEnd(() => server.stop(true));
  return { requests, host: server.url.host, at: (path) => server.url.origin + path };
}

/** One job's fetcher, with one site that it may reach and one that it may not. */
function rig(settings = {}, context = {}) {
  const allowed = startSite();
  const other = startSite();
  const workDir = tempDir("fetch");
  const warnings = [];
  const limits = { max_file_mb: 1, max_job_mb: 2, max_job_requests: 20, max_redirects: 2, timeout_seconds: 30 };
  const fetcher = createFetcher({ allowed_hosts: [allowed.host], ...limits, ...settings });
  const warn = (code, message) => warnings.push(`${code}: ${message}`);
  const get = (url, request) =>
    fetcher(url, { workDir, signal: new AbortController().signal, scan: async () => {}, warn, ...context }, request);
  return { allowed, other, workDir, warnings, get };
}

function fileUrl(word) {
  const path = join(tempDir("private"), "sheet.css");
  writeFileSync(path, showing(word));
  return `file://${path}`;
}

describe("the fetcher", () => {
  test("relays one request as it is, but no method that only changes things, and no Host", async () => {
    const { allowed, warnings, get } = rig();
    const relay = (method) =>
      get(allowed.at("/redirect?to=/one"), {
        headers: { Host: "other.invalid" },
        relay: { method, redirectsBefore: 0 },
      });
    const { answer } = await relay("POST");
    expect([answer.status, Object.fromEntries(answer.headers)["set-cookie"]]).toEqual([302, "a=b"]);
    expect(await relay("DELETE")).toBeUndefined();
    expect(allowed.requests.map(({ headers }) => headers.get("host"))).toEqual([allowed.host]);
    expect(warnings).toEqual([expect.stringContaining("only GET, HEAD, OPTIONS, POST are sent")]);
  });

  test("saves an allowed address, after its redirects, and sends no cookie", async () => {
    const { allowed, workDir, get } = rig();
    const fetched = await get(allowed.at("/redirect?to=/one"));
    expect(fetched).toMatchObject({ mime: "text/css", url: allowed.at("/one") });
    expect(dirname(fetched.path)).toBe(workDir);
    expect(readFileSync(fetched.path, "utf8")).toBe(showing("one"));
    const { headers } = allowed.requests[1];
    expect([headers.get("cookie"), headers.get("accept-encoding")]).toEqual([null, "identity"]);
  });

  test("an entry without a port allows every port, and an empty list allows nothing", async () => {
    const anyPort = rig({ allowed_hosts: ["127.0.0.1"] });
    expect(await anyPort.get(anyPort.other.at("/one"))).toBeDefined();
    const none = rig({ allowed_hosts: [] });
    expect(await none.get(none.allowed.at("/one"))).toBeUndefined();
    expect(none.allowed.requests).toBeEmpty();
  });

  test("reaches nothing else, directly or by a redirect", async () => {
    const { allowed, other, workDir, get } = rig();
    const addresses = [
      other.at("/one"),
      fileUrl("one"),
      `ftp://${allowed.host}/one`,
      `http://a:b@${allowed.host}/one`,
      `http://${allowed.host}@${other.host}/one`,
      "http://[",
    ];
    for (const address of addresses) {
      expect(await get(address)).toBeUndefined();
      expect(await get(allowed.at(`/redirect?to=${encodeURIComponent(address)}`))).toBeUndefined();
    }
    expect(allowed.requests.map(({ pathname }) => pathname)).toEqual(addresses.map(() => "/redirect"));
    expect(other.requests).toBeEmpty();
    expect(readdirSync(workDir)).toBeEmpty();
  });

  test.each([
    ["/loop", "fetch.max_redirects", {}],
    ["/missing", "answered 404", {}],
    ["/gzip", "compressed", {}],
    [`/bytes?size=${MB + 1}`, "fetch.max_file_mb", {}],
    ["/stall", "fetch.timeout_seconds", { timeout_seconds: 0.2 }],
  ])("leaves out %s, and says why", async (path, reason, settings) => {
    const { allowed, workDir, warnings, get } = rig(settings);
    expect(await get(allowed.at(path))).toBeUndefined();
    expect(warnings).toEqual([expect.stringContaining(reason)]);
    expect(warnings[0]).not.toContain("size=");
    expect(readdirSync(workDir)).toBeEmpty();
  });

  test("leaves out what a closed port does not answer", async () => {
    const host = `127.0.0.1:${freePort()}`;
    const { warnings, get } = rig({ allowed_hosts: [host] });
    expect(await get(`http://${host}/`)).toBeUndefined();
    expect(warnings).toEqual([expect.stringContaining("the request failed")]);
  });

  test("adds up a job's bytes and its requests", async () => {
    const large = rig();
    const sizes = [];
    for (let count = 0; count < 4; count++) {
      const fetched = await large.get(large.allowed.at(`/bytes?size=${MB}`));
      sizes.push(fetched && Bun.file(fetched.path).size);
    }
    expect(sizes).toEqual([MB, MB, undefined, undefined]);
    expect(large.allowed.requests).toHaveLength(3);

    const many = rig({ max_job_requests: 8 });
    const fetched = await Promise.all(Array.from({ length: 12 }, () => many.get(many.allowed.at("/one"))));
    expect([fetched.filter(Boolean).length, many.allowed.requests.length]).toEqual([8, 8]);
  });

  test("hands over nothing that could not be scanned", async () => {
    const scan = () => Promise.reject(new ConvertdError("scanner_unavailable", "clamd does not answer."));
    const { allowed, workDir, warnings, get } = rig({}, { scan });
    expect(await get(allowed.at("/one"))).toBeUndefined();
    expect(warnings).toEqual([expect.stringContaining("could not be scanned")]);
    expect(readdirSync(workDir)).toBeEmpty();
  });

  test("is not held up by 300 downloads from a hung host, and keeps nothing that was cut short", async () => {
    const sockets = [];
    // With no length given, only the connection's end would end the body.
    const hung = createServer((socket) => {
      socket
        .on("error", () => {})
        .once("data", () => socket.write("HTTP/1.1 200 OK\r\n\r\na", () => sockets.push(socket)));
    });
    await new Promise((listening) => hung.listen(0, "127.0.0.1", listening));
    const url = new URL(`http://127.0.0.1:${hung.address().port}`);
    const limits = { max_file_mb: 1, max_job_mb: 1, max_job_requests: 300, max_redirects: 0, timeout_seconds: 30 };
    const download = createDownloader({ allowed_hosts: [url.host], ...limits });
    const { allowed, workDir, get } = rig();
    const stop = new AbortController();
    const held = Array.from({ length: 300 }, (_, n) => download({ url }, join(workDir, `${n}`), stop.signal));
    try {
      await until(() => sockets.length === 300, "every download to begin");
      expect(await get(allowed.at("/one"))).toBeDefined();
    } finally {
      stop.abort();
      hung.close();
    }
    expect((await Promise.all(held)).filter((outcome) => !outcome.reason)).toBeEmpty();
  });

  test.each([
    ["ends its lines with LF", "HTTP/1.1 200 OK\nContent-Length: 2\n\nhi", "hi"],
    ["sends stray bytes after the body", "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nhi\r\nstray", "hi"],
    ["stops in the middle of the body", "HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nhi", undefined],
  ])("gives the whole body or nothing from a server that %s", async (_, answer, expected) => {
    const data = (socket) => void socket.end(answer);
    using server = Bun.listen({ hostname: "127.0.0.1", port: 0, socket: { data } });
    const fetched = await rig({ allowed_hosts: ["127.0.0.1"] }).get(`http://127.0.0.1:${server.port}/`);
    expect(fetched && readFileSync(fetched.path, "utf8")).toBe(expected);
  });

  test("stops with its job, without a warning", async () => {
    const { allowed, warnings, get } = rig({}, { signal: AbortSignal.timeout(100) });
    expect(await get(allowed.at("/stall"))).toBeUndefined();
    expect(warnings).toBeEmpty();
  });
});

test("through the service, a page gets what the allowed host serves, and nothing else", async () => {
  const allowed = startSite();
  const other = startSite();
  const proxy = startSite();
  await using service = await startService({
    clamd: await sharedClamd(),
    toml: `[fetch]\nallowed_hosts = ["${allowed.host}"]`,
    env: { HTTP_PROXY: proxy.at(""), http_proxy: proxy.at("") },
  });
  const client = service.admin();

  async function print(word, address) {
    const html = `<!doctype html><link rel="stylesheet" href="${address}"><p>start</p><p id="${word}"></p>`;
    const file = await client.upload({ name: "page.html", mime: "text/html", bytes: Buffer.from(html) });
    const { id } = ok(await client.submit(order(file, "pdf", { preset: { id: "standard" } })), 202);
    const path = await client.save(await client.ended(id));
    const { warnings } = ok(await client.get(`/v2/conversions/${id}`));
    return { words: tool("pdftotext", path, "-").split(/\s+/), codes: [...new Set(warnings.map(({ code }) => code))] };
  }

  expect(await print("direct", allowed.at("/direct"))).toEqual({ words: ["start", "direct"], codes: [] });
  expect(await print("moved", allowed.at("/redirect?to=/moved"))).toEqual({ words: ["start", "moved"], codes: [] });
  const leftOut = { words: ["start"], codes: ["links_ignored"] };
  expect(await print("other", other.at("/other"))).toEqual(leftOut);
  expect(await print("other", allowed.at(`/redirect?to=${other.at("/other")}`))).toEqual(leftOut);
  expect(await print("local", fileUrl("local"))).toEqual(leftOut);
  expect(await print("local", allowed.at(`/redirect?to=${fileUrl("local")}`))).toEqual(leftOut);
  expect(await print("infected", allowed.at("/infected"))).toEqual(leftOut);
  expect([other.requests, proxy.requests]).toEqual([[], []]);
});
