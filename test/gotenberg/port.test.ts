import { beforeAll, expect, test } from "bun:test";
import { randomBytes } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { System } from "chromiumly";
import { PDFDocument } from "pdf-lib";
import { book, inspect, saved, textOf } from "../support/pdf";
import { tool, until } from "../support/tools";
import { file, formOf, sample, sharedGotenberg } from "./rig";

const UUID = "[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}";
const [MERGE, SPLIT] = ["/forms/pdfengines/merge", "/forms/pdfengines/split"];
const pdf = sample("report.pdf");
let port;

beforeAll(async () => {
  port = await sharedGotenberg();
});

test("the system routes", async () => {
  const { status, details } = JSON.parse(await System.getHealth());
  expect([status, details.chromium.status, details.libreoffice.status]).toEqual(["up", "up", "up"]);
  expect(await System.headHealth()).toHaveLength(0);
  expect(Bun.semver.satisfies(`${await System.getVersion()}`, "^8.0.0")).toBe(true);
  await expect(System.getDebug()).rejects.toThrow(/404.*convertd doctor/s);
  await expect(System.getPrometheusMetrics()).rejects.toThrow(/404.*metrics.token/s);
  expect(await (await fetch(port.url)).text()).toContain("convertd");
});

test("a wrong path, method or body is refused in plain text, with the trace", async () => {
  const cutOff = { "content-type": "multipart/form-data; boundary=b" };
  for (const [status, path, init] of [
    [404, "/forms/nothing", { method: "POST", body: formOf({ files: pdf }) }],
    [404, "/v2/operations", {}],
    [405, MERGE, {}],
    [405, "/health", { method: "POST" }],
    [415, MERGE, { method: "POST", body: "{}" }],
    [415, MERGE, { method: "POST", body: "x", headers: { "content-type": "multipart/form-data" } }],
    [400, MERGE, { method: "POST", body: "--b\r\n", headers: cutOff }],
    [400, MERGE, { method: "POST", body: formOf({ files: sample("report.docx") }) }],
  ]) {
    const { status: got, headers } = await fetch(port.url + path, init);
    expect([path, got, headers.get("content-type")]).toEqual([path, status, "text/plain; charset=UTF-8"]);
    expect(headers.get("gotenberg-trace")).toMatch(new RegExp(`^${UUID}$`));
  }
});

test("the trace is echoed and logged, unless it is not fit for that", async () => {
  const traceOf = async (given) =>
    (await port.post(MERGE, { files: pdf }, { "Gotenberg-Trace": given })).headers.get("gotenberg-trace");
  expect(await traceOf('order "7"')).toBe('order "7"');
  const line = await until(
    () =>
      port.service
        .log()
        .split("\n")
        .find((line) => line.includes("order \\")),
    "the log",
  );
  expect(JSON.parse(line)).toMatchObject({ trace: 'order "7"', route: MERGE, account: "admin", status: 200 });
  expect(await traceOf("x".repeat(300))).toMatch(new RegExp(`^${UUID}$`));
});

test("a result has a random name, or the one asked for with its extension added", async () => {
  async function nameOf(asked) {
    const headers = asked && { "Gotenberg-Output-Filename": Buffer.from(asked).toString("latin1") };
    const response = await port.post(MERGE, { files: pdf }, headers);
    expect(response.headers.get("content-type")).toBe("application/pdf");
    expect(Number(response.headers.get("content-length"))).toBe((await response.bytes()).length);
    return response.headers.get("content-disposition");
  }
  expect(await nameOf()).toMatch(new RegExp(`^attachment; filename="${UUID}\\.pdf"$`));
  expect(await nameOf("../my report.pdf")).toBe('attachment; filename="my report.pdf.pdf"');
  expect(await nameOf('Größe "1"')).toEndWith("filename*=UTF-8''Gr%C3%B6%C3%9Fe%20%221%22.pdf");
});

test("several results come as a zip, in which each is named after its input", async () => {
  const files = [
    file("b.pdf", readFileSync(await book("Beta"))),
    file("folder/a.pdf", readFileSync(await book("Alpha"))),
  ];
  const asked = { "Gotenberg-Output-Filename": "parts" };
  const response = await port.post(SPLIT, { files, splitMode: "intervals", splitSpan: 2 }, asked);
  expect(response.headers.get("content-type")).toBe("application/zip");
  expect(response.headers.get("content-disposition")).toBe('attachment; filename="parts.zip"');
  const zip = saved(await response.bytes(), "parts.zip");
  expect(tool("unzip", "-Z1", zip).split("\n")).toEqual(["a_0.pdf", "a_1.pdf", "b_0.pdf", "b_1.pdf"]);
  tool("unzip", "-q", zip, "-d", `${zip}.d`);
  expect(textOf(`${zip}.d/b_1.pdf`)).toContain("Beta");
});

test("a file's extension counts, and not its part's name or type; a form may have many fields", async () => {
  const many = Object.fromEntries(Array.from({ length: 300 }, (_, index) => [`unknown${index}`, "x"]));
  const [first, second] = [
    file("2.PDF", readFileSync(await book("Alpha")), "image/png"),
    file("10.pdf", readFileSync(await book("Beta")), "text/html"),
  ];
  const merged = saved(await port.bytes(MERGE, { ...many, "10.pdf": second, upload: first }));
  expect(textOf(merged)).toMatch(/^Alpha.*Beta/);
  expect(await port.refusal(MERGE, { files: sample("report.docx", "a.pdf") })).toMatch(/^400 .*'files': "a.pdf"/);
  expect(await port.refusal(MERGE, { files: file("a.pdf", "") })).toMatch(/^400 .*'files': "a.pdf" is empty/);
  expect(await port.refusal(MERGE, { files: pdf, note: Array(1001).fill("x") })).toMatch(/^400 .*1000 fields/);
});

test("a part with no file name is a field, whatever its type", async () => {
  const fields = { files: file("a.pdf", readFileSync(await book("Alpha"))), rotateAngle: file("", "90") };
  const turned = inspect(saved(await port.bytes("/forms/pdfengines/rotate", fields)));
  expect(turned.get(turned.pages[0].object)["/Rotate"]).toBe(90);
});

test("a failed job's message speaks of the form and not of steps", async () => {
  const locked = await port.refusal(MERGE, { files: [pdf, sample("locked.pdf")] });
  expect(locked).toBe(`400 The form field 'files': "locked.pdf": The PDF is locked. This route cannot open it.`);
});

test("what a result lacks is told in a header", async () => {
  const response = await port.post("/forms/chromium/convert/html", {
    files: file("index.html", '<p>A<img src="gone.png">'),
  });
  expect([response.status, response.headers.get("x-conversion-warnings")]).toEqual([200, "links_ignored"]);
});

test("a result that is too large to hold in memory arrives whole, though its file is deleted meanwhile", async () => {
  const document = await PDFDocument.create();
  const noise = document.context.register(document.context.stream(randomBytes(24_000_000)));
  document.addPage().node.set(document.context.obj("Noise"), noise);
  const body = new Response(formOf({ files: file("a.pdf", await document.save()), rotateAngle: 90 }));
  const type = body.headers.get("content-type");
  const request = saved(await body.bytes(), "request");
  // curl stops reading once the pipe is full, which fetch would not.
  const curl = `curl -sf --data-binary @${request} -H 'Content-Type: ${type}' ${port.url}/forms/pdfengines/rotate`;
  const reader = `{ head -c 5; touch ${request}.began; read go < ${request}.go; cat; } > ${request}.pdf`;
  tool("mkfifo", `${request}.go`);
  const client = Bun.spawn(["sh", "-c", `${curl} | ${reader}`]);
  await until(() => Bun.file(`${request}.began`).exists(), "the answer to begin");
  const scratch = join(port.service.dataDir, "scratch");
  await until(() => !readdirSync(scratch).some((name) => name.startsWith("form")), "the result to be deleted");
  tool("sh", "-c", `echo > ${request}.go`);
  await client.exited;
  expect(Bun.file(`${request}.pdf`).size).toBeGreaterThan(24_000_000);
  tool("qpdf", "--check", `${request}.pdf`);
});
