import { afterAll, expect, test } from "bun:test";
import { connect } from "node:net";
import { Elysia } from "elysia";
import { streamResponse } from "../../src/http/downloads";
import { listenOn } from "../../src/http/listen";
import { peerAddressOf } from "../../src/http/wire/request";
import { until } from "../support/tools";

const PIECE = Buffer.alloc(300_000);
let piecesRead = 0;
async function* pieces() {
  piecesRead++;
  yield PIECE;
}

const app = new Elysia()
  .get("/download/:id", () => streamResponse(pieces(), "a.bin", "application/octet-stream"))
  .get("/short", () => new Response(new Blob([PIECE]).stream(), { headers: { "content-length": "400000" } }))
  .get("/json", () => ({ a: 1 }))
  .all(
    "/echo",
    async ({ request, query }) => `${query.name} ${(await request.bytes()).length} ${peerAddressOf(request)};`,
    { parse: "none" },
  )
  .post("/refuses", () => new Response("No.", { status: 401 }), { parse: "none" });
const warnings = [];
const log = { warn: ({ err }) => warnings.push(err.message) };
const settings = { hostname: "127.0.0.1", port: 0, trustedProxies: [], stallSeconds: 0.3 };
const listener = await listenOn(app, settings, "server.listen", log);
afterAll(() => listener.stop(0));

/** Gives all that the server sent before it closed the connection. `meanwhile` runs while that is open. */
async function untilClosed(line, header = "A: b", meanwhile = () => undefined) {
  const socket = connect(Number(new URL(listener.url).port), "127.0.0.1").on("error", () => undefined);
  let received = "";
  socket.on("data", (chunk) => (received += chunk));
  socket.write(`${line} HTTP/1.1\r\nHost: localhost\r\n${header}\r\n\r\n`);
  await until(() => socket.closed || void meanwhile(socket), "the connection's end", 10_000);
  return received;
}

test("HEAD reads nothing of a download, and tells the length of any other answer", async () => {
  expect(await untilClosed("HEAD /download/1", "Connection: close")).toMatch(/^HTTP\/1.1 200.*a\.bin.*\r\n\r\n$/s);
  expect(piecesRead).toBe(0);
  expect(await untilClosed("HEAD /json", "Connection: close")).toMatch(/content-length: 7\r\n.*\r\n$/s);
});

test("a body that ends early cuts the connection, and is logged", async () => {
  await untilClosed("GET /short");
  expect(warnings).toEqual(["The body had 300000 bytes, and its header said 400000."]);
});

test("a refused client cannot keep its connection by sending a byte at a time", async () => {
  expect(await untilClosed("POST /refuses", "Content-Length: 9999999", (socket) => socket.write("a"))).toEndWith("No.");
});

test("a query that curl sends unencoded is read, on a new connection and on a used one", async () => {
  const urls = ["plain", "Übersicht", "合同"].map((name) => `${listener.url}/echo?name=${name}`);
  const curl = (options, stdin) => Bun.spawn(["curl", "-sS", ...options, ...urls], { stdin }).stdout.text();
  expect(await curl([])).toBe("plain 0 127.0.0.1;Übersicht 0 127.0.0.1;合同 0 127.0.0.1;");
  expect(await curl(["--data-binary", "@-"], Buffer.alloc(3e6))).toBe(
    "plain 3000000 127.0.0.1;Übersicht 3000000 127.0.0.1;合同 3000000 127.0.0.1;",
  );
});

test("what the parser refuses gets an error that names the cause", async () => {
  expect(await untilClosed("GET /json?name=\x7f")).toMatch(/^HTTP\/1.1 400.*"invalid_request".*Percent-encode/s);
  expect(await untilClosed("GET /json", `Cookie: ${"a".repeat(20_000)}`)).toMatch(/^HTTP\/1.1 431.*over 16 kB/s);
});
