import { Database } from "bun:sqlite";
import { beforeAll, expect, test } from "bun:test";
import { randomBytes } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { PDFEngines } from "chromiumly";
import * as fc from "fast-check";
import { unzipSync } from "fflate";
import { PDFDocument } from "pdf-lib";
import { Refusal } from "../../src/http/gotenberg/fields";
import { readWebhook } from "../../src/http/gotenberg/webhook-headers";
import { clusterOf } from "../cluster/nodes";
import { ok } from "../support/client";
import { hasMinio, sharedMinio } from "../support/minio";
import { saved, textOf } from "../support/pdf";
import { freePort, until } from "../support/tools";
import { pdfSaying, startListener } from "./listeners";
import { file, startGotenberg } from "./rig";

const receiver = startListener();
const unlisted = startListener();
const hastyPort = freePort();
const toml = `[webhooks]\nallowed_hosts = ["${receiver.host}", "127.0.0.1:${hastyPort}"]\n`;
const one = await pdfSaying("one");
const two = await pdfSaying("two", "three");
const broken = Buffer.from("%PDF-1.7\nThere is nothing more to it.\n");

const HOOK = {
  webhookUrl: `${receiver.url}/result`,
  webhookErrorUrl: `${receiver.url}/error`,
  webhookEventsUrl: `${receiver.url}/event`,
};
const HEADERS = {
  "Gotenberg-Webhook-Url": HOOK.webhookUrl,
  "Gotenberg-Webhook-Error-Url": HOOK.webhookErrorUrl,
  "Gotenberg-Webhook-Events-Url": HOOK.webhookEventsUrl,
};

let port;
beforeAll(async () => {
  port = await startGotenberg({ toml });
});

const storageEmpties = ({ service }) => until(() => service.objects().length === 0, "storage to empty", 5000);
const flatten = (at, trace, bytes = one, headers = {}) =>
  at.post(
    "/forms/pdfengines/flatten",
    { files: file("a.pdf", bytes) },
    { ...HEADERS, "Gotenberg-Trace": trace, ...headers },
  );

test("the result goes to the webhook with its method, name and headers, and then the event does", async () => {
  port.use();
  const webhookExtraHttpHeaders = { Authorization: "Bearer 123", "Content-Length": "1", "Content-Type": "a/b" };
  const answer = await PDFEngines.merge({
    files: [saved(one, "1.pdf"), saved(two, "2.pdf")],
    webhook: { ...HOOK, webhookUrl: `${HOOK.webhookUrl}?token=hidden`, webhookMethod: "PUT", webhookExtraHttpHeaders },
    outputFilename: "all",
    trace: "merged",
  });
  expect(answer).toBeEmpty();
  const [result, event, ...others] = await receiver.ofTrace("merged", "/event");
  expect(result).toMatchObject({ path: "/result", search: "?token=hidden", method: "PUT" });
  expect(result.headers).toMatchObject({
    authorization: "Bearer 123",
    "content-type": "application/pdf",
    "content-length": `${result.body.length}`,
    "content-disposition": 'attachment; filename="all.pdf"',
    "user-agent": "Gotenberg",
    traceparent: expect.stringMatching(/^00-[\da-f]{32}-[\da-f]{16}-00$/),
  });
  expect(textOf(saved(result.body))).toBe("one two three");
  expect(event).toMatchObject({ method: "POST", headers: { traceparent: result.headers.traceparent } });
  const { timestamp, ...rest } = JSON.parse(event.body);
  expect([rest, others]).toEqual([{ event: "webhook.success", correlationId: "merged" }, []]);
  expect(Date.parse(timestamp)).toBeGreaterThan(0);
  await storageEmpties(port);

  const listed = async (path) => ok(await port.service.admin().get(path)).items;
  await until(async () => (await listed("/v2/webhook-deliveries")).length === 0, "the deliveries to go", 5000);
  expect(await listed("/v2/jobs")).toEqual([]);
  expect(port.service.log()).not.toMatch(/hidden|Bearer 123/);
});

test("a failure goes to the error URL in the words that a waiting client gets, and then as an event", async () => {
  const traceparent = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01";
  const response = await flatten(port, "failed", broken, { "Gotenberg-Webhook-Error-Method": "patch", traceparent });
  expect([response.status, response.headers.get("gotenberg-trace")]).toEqual([204, "failed"]);
  const [error, event] = await receiver.ofTrace("failed", "/event");
  const headers = { "content-type": "application/json; charset=UTF-8", traceparent };
  expect(error).toMatchObject({ path: "/error", method: "PATCH", headers });
  const { status, message } = JSON.parse(error.body);
  expect(`${status} ${message}`).toBe(
    await port.refusal("/forms/pdfengines/flatten", { files: file("a.pdf", broken) }),
  );
  expect(JSON.parse(event.body)).toMatchObject({ event: "webhook.error", error: { status: 400, message } });

  await flatten(port, "no error url", broken, { "Gotenberg-Webhook-Error-Url": "" });
  expect(await receiver.ofTrace("no error url", "/event")).toHaveLength(1);
  await storageEmpties(port);
});

test("a redirect is not followed, and a result that is given up is deleted and reported as an error", async () => {
  const answers = [Response.redirect(unlisted.url, 307), new Response("", { status: 410 })];
  receiver.answer = ({ path }) => (path === "/result" ? answers.shift() : undefined);
  await flatten(port, "given up");
  const requests = await receiver.ofTrace("given up", "/event");
  expect(requests.map(({ path }) => path)).toEqual(["/result", "/result", "/error", "/event"]);
  const message = "The result was not delivered. The receiver answered 410.";
  expect(JSON.parse(requests[2].body)).toEqual({ status: 500, message });
  expect(unlisted.requests).toEqual([]);
  await storageEmpties(port);
});

test("a large result counts as delivered only once the receiver has read it, however early the 200 comes", async () => {
  const pdf = await PDFDocument.load(one);
  const noise = pdf.context.register(pdf.context.stream(randomBytes(16_000_000)));
  pdf.getPage(0).node.set(pdf.context.obj("Noise"), noise);
  const received = [];
  const hasty = createServer((socket) => {
    const attempt = { bytes: 0 };
    const isFirst = received.push(attempt) === 1;
    socket.on("error", () => undefined);
    socket.once("data", (head) => {
      const [, length] = /content-length: (\d+)/i.exec(head.toString("latin1", 0, 2000));
      attempt.expected = head.indexOf("\r\n\r\n") + 4 + Number(length);
      socket.write(`HTTP/1.1 200 OK\r\nContent-Length: ${isFirst ? 0 : 2}\r\n\r\n`);
      if (isFirst) socket.pause();
    });
    socket.on("data", ({ length }) => {
      attempt.bytes += length;
      if (attempt.bytes === attempt.expected) socket.end("ok");
    });
  }).listen(hastyPort, "127.0.0.1");
  await flatten(port, "hasty", await pdf.save(), { "Gotenberg-Webhook-Url": `http://127.0.0.1:${hastyPort}` });
  const [event] = await receiver.ofTrace("hasty", "/event");
  hasty.close();
  expect(JSON.parse(event.body).event).toBe("webhook.success");
  expect(received).toHaveLength(2);
  expect(received[1].bytes).toBe(received[1].expected);
  expect(received[1].bytes).toBeGreaterThan(16_000_000);
});

test("a bad header or form is refused at once, and an error URL alone is no webhook", async () => {
  const before = receiver.requests.length;
  const refusal = (headers, fields = { files: file("a.pdf", one) }) =>
    port.refusal("/forms/pdfengines/flatten", fields, { ...HEADERS, ...headers });
  for (const header of Object.keys(HEADERS)) {
    expect(await refusal({ [header]: unlisted.url })).toStartWith(`403 The header '${header}' names ${unlisted.host}`);
    expect(await refusal({ [header]: "ftp://127.0.0.1/" })).toStartWith(`400 The header '${header}' must be`);
  }
  for (const [header, value] of [
    ["Gotenberg-Webhook-Url", `http://me:secret@${receiver.host}/`],
    ["Gotenberg-Webhook-Method", "GET"],
    ["Gotenberg-Webhook-Error-Method", "DELETE"],
    ["Gotenberg-Webhook-Extra-Http-Headers", "secret"],
    ["Gotenberg-Webhook-Extra-Http-Headers", '{"A": "secret\\r\\nB: c"}'],
  ]) {
    const text = await refusal({ [header]: value });
    expect(text).toStartWith(`400 The header '${header}'`);
    expect(text).not.toContain("secret");
  }
  expect(await refusal({ "Gotenberg-Webhook-Error-Url": "", "Gotenberg-Webhook-Events-Url": "" })).toMatch(
    /^400 .* needs/,
  );
  expect(await refusal({}, { other: "field" })).toStartWith("400 The form field 'files'");
  expect(await refusal({ "Gotenberg-Webhook-Url": "" })).toBe("200 ");
  expect([receiver.requests.length, unlisted.requests]).toEqual([before, []]);
});

test("any extra headers are either refused or can be sent", () => {
  const names = fc.oneof(fc.string(), fc.constantFrom("X-A", "Host", "__proto__"));
  const values = fc.oneof(fc.string({ unit: "binary" }), fc.jsonValue());
  const property = fc.property(fc.dictionary(names, values, { maxKeys: 2 }), (extra) => {
    const asBytes = Buffer.from(JSON.stringify(extra).replaceAll("\x7f", "")).toString("latin1");
    const given = new Headers({ ...HEADERS, "Gotenberg-Webhook-Extra-Http-Headers": asBytes });
    try {
      expect(new Headers(readWebhook(given, [receiver.host]).headers).has("host")).toBe(false);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
    }
  });
  fc.assert(property, { seed: 17, numRuns: 300 });
});

const SECRETS = /token-in-query|token-in-header/;

/** Several parts come as a zip, whose names the route chooses. */
async function splitWithSecrets(at, trace) {
  const fields = { files: file("Größe.pdf", two), splitMode: "intervals", splitSpan: 1 };
  const response = await at.post("/forms/pdfengines/split", fields, {
    ...HEADERS,
    "Gotenberg-Webhook-Url": `${HOOK.webhookUrl}?token-in-query`,
    "Gotenberg-Webhook-Extra-Http-Headers": '{"X-Token": "token-in-header"}',
    "Gotenberg-Output-Filename": "parts",
    "Gotenberg-Trace": trace,
  });
  expect(response.status).toBe(204);
}

async function expectParts(trace) {
  const { headers, body, search } = (await receiver.ofTrace(trace, "/event")).at(-2);
  expect(search).toBe("?token-in-query");
  expect(headers).toMatchObject({
    "x-token": "token-in-header",
    "content-disposition": 'attachment; filename="parts.zip"',
    "content-length": `${body.length}`,
  });
  const parts = unzipSync(body);
  expect(Object.keys(parts)).toEqual(["Größe_0.pdf", "Größe_1.pdf"]);
  expect(textOf(saved(parts["Größe_1.pdf"]))).toBe("three");
}

test("a job and a delivery that kill -9 cuts short are both sent after the restart, though their files have expired", async () => {
  const { service } = port;
  receiver.answer = () => new Promise(() => {});
  await splitWithSecrets(port, "being sent");
  await receiver.ofTrace("being sent", "/result");
  const pending = JSON.stringify(ok(await service.admin().get("/v2/webhook-deliveries")));
  expect(pending).toContain(`"event":"gotenberg.result","url":"${HOOK.webhookUrl}"`);
  await splitWithSecrets(port, "just accepted");
  await service.stop("SIGKILL");

  const stored = readdirSync(service.dataDir).filter((name) => name.includes(".db"));
  for (const name of stored) expect(readFileSync(join(service.dataDir, name), "latin1")).not.toMatch(SECRETS);
  {
    // This stands for a long outage, in which the leases and the files' time run out.
    using database = new Database(join(service.dataDir, stored.sort()[0]));
    database.run("update deliveries set next_at = 1 where next_at is not null; update files set expires_at = 1");
  }
  receiver.answer = () => undefined;
  await service.start();
  await expectParts("being sent");
  await expectParts("just accepted");
  await storageEmpties(port);
});

test.skipIf(!hasMinio)("on PostgreSQL and S3, another node delivers what a killed one accepted", async () => {
  await using cluster = await clusterOf();
  const settings = { toml: toml + (await sharedMinio()).toml, env: cluster.env };
  await using first = await startGotenberg(settings);
  receiver.answer = () => new Promise(() => {});
  await splitWithSecrets(first, "cluster");
  await receiver.ofTrace("cluster", "/result");
  await first.service.stop("SIGKILL");
  expect(cluster.query("select callback from deliveries")).not.toMatch(SECRETS);
  cluster.query("update deliveries set next_at = 1");
  receiver.answer = () => undefined;
  await using second = await startGotenberg({ ...settings, args: ["--role", "api"] });
  await expectParts("cluster");
  const left =
    "select (select count(*) from files), (select count(*) from pending_deletions), (select count(*) from job_files), count(*) from deliveries";
  await until(() => cluster.query(left) === "0|0|0|0", "the files and secrets to go", 5000);
  expect(second.service.log()).not.toMatch(SECRETS);
});
