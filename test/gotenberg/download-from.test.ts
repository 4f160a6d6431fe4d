import { beforeAll, expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { PDFEngines } from "chromiumly";
import * as fc from "fast-check";
import { dispositionName } from "../../src/http/gotenberg/disposition";
import { attachment, attachmentName } from "../../src/storage/download-headers";
import { MARKER, sharedClamd } from "../support/clamd";
import { saved, textOf } from "../support/pdf";
import { tool } from "../support/tools";
import { pdfSaying, startListener } from "./listeners";
import { file, startGotenberg } from "./rig";

const [one, two, three, mark] = await Promise.all(["one", "two", "three", "mark"].map((word) => pdfSaying(word)));
const named = (body, name, headers = {}) =>
  new Response(body, { headers: { "content-disposition": attachment(name), ...headers } });

async function* endless() {
  for (;;) yield new Uint8Array(65_536);
}

const unlisted = startListener(() => named(one, "1.pdf"));
const mirror = startListener(() => named(three, "3.pdf"));
const ANSWERS = {
  "/one": () => named(one, "1.pdf"),
  "/moved": () => Response.redirect(`${origin.url}/one`),
  "/mirrored": () => Response.redirect(mirror.url),
  "/mark": () => named(mark, "mark.pdf"),
  "/notes": () => named("Some notes", "Größe.txt"),
  "/unlisted": () => Response.redirect(unlisted.url),
  "/circle": () => Response.redirect(`${origin.url}/circle`),
  "/missing": () => new Response("", { status: 404 }),
  "/nameless": () => new Response(one),
  "/endless": () => named(endless(), "a.pdf"),
  "/large": () => named(new Uint8Array(1_500_000), "a.pdf"),
  "/silent": () => new Promise(() => {}),
  "/not-pdf": () => named("Only text", "a.pdf"),
  "/infected": () => named(MARKER, "a.txt"),
};
const origin = startListener(({ path }) => ANSWERS[path]?.());

let port;
beforeAll(async () => {
  const toml = `
    [fetch]
    allowed_hosts = ["${origin.host}", "${mirror.host}"]
    max_file_mb = 2
    timeout_seconds = 1.5
    [webhooks]
    allowed_hosts = ["${mirror.host}"]
    [tiers.max]
    max_file_mb = 1
    job_files_max = 5`;
  port = await startGotenberg({ toml, clamd: await sharedClamd() });
});

const at = (path, more = {}) => ({ url: origin.url + path, ...more });
const refusal = (entries, files = []) =>
  port.refusal("/forms/pdfengines/merge", { files, downloadFrom: JSON.stringify(entries) });

test("downloads join the uploads in the order of their names, and their headers stay with their own origin", async () => {
  port.use();
  const extraHttpHeaders = { Authorization: "Bearer 123" };
  const downloadFrom = [at("/mirrored", { extraHttpHeaders }), at("/moved", { extraHttpHeaders })];
  const merged = await PDFEngines.merge({ files: [saved(two, "2.pdf")], downloadFrom });
  expect(textOf(saved(merged))).toBe("one two three");
  expect(origin.requests.map(({ headers }) => headers.authorization)).toEqual(Array(3).fill("Bearer 123"));
  expect(mirror.requests.map(({ headers }) => headers.authorization)).toEqual([undefined]);
});

test("a download can be an attachment, a watermark or a stamp, and the result can go to a webhook", async () => {
  const downloadFrom = JSON.stringify([
    { Url: `${origin.url}/one`, ExtraHttpHeaders: null, field: "" },
    at("/notes", { embedded: true }),
    at("/mark", { embedded: true, field: "watermark" }),
    at("/mirrored", { field: "stamp" }),
    at("/one", { field: "embedded" }),
  ]);
  const response = await port.post(
    "/forms/pdfengines/merge",
    {
      downloadFrom,
      watermarkSource: "pdf",
      stampSource: "pdf",
      watermarkOptions: { rotation: "0" },
      stampOptions: { rotation: "0" },
    },
    {
      "Gotenberg-Webhook-Url": `${mirror.url}/result`,
      "Gotenberg-Webhook-Error-Url": mirror.url,
      "Gotenberg-Trace": "t",
    },
  );
  expect([response.status, await response.text()]).toEqual([204, ""]);
  const path = saved((await mirror.ofTrace("t", "/result"))[0].body);
  expect(textOf(path).split(" ").sort()).toEqual(["mark", "one", "three"]);
  expect(tool("pdfdetach", "-list", path)).toStartWith("2 embedded files");
  expect(tool("qpdf", "--show-attachment=Größe.txt", path)).toBe("Some notes");
});

test("nothing is fetched unless every entry is in order", async () => {
  const before = origin.requests.length;
  for (const [entry, expected] of [
    [{ url: unlisted.url }, /^403 .* number 2, whose url names .* not in fetch.allowed_hosts/],
    [{}, /^400 .* url must be/],
    [{ url: "ftp://127.0.0.1/" }, /^400 .* url must be/],
    [{ url: `http://me:secret@${origin.host}/one` }, /^400 .* no name and password/],
    [at("/one", { extraHttpHeaders: { A: "secret\n" } }), /^400 .* extraHttpHeaders must be/],
    [at("/one", { embedded: "yes" }), /^400 .* embedded must be/],
    [at("/one", { field: "files" }), /^400 .* field must be/],
    ["text", /^400 .* list of objects/],
  ]) {
    const text = await refusal([at("/one"), entry]);
    expect(text).toMatch(expected);
    expect(text).toContain("'downloadFrom'");
    expect(text).not.toContain("secret");
  }
  expect(await refusal(Array(5).fill(at("/one")), [file("2.pdf", two)])).toMatch(/^400 .*job_files_max/);
  expect([origin.requests.length, unlisted.requests]).toEqual([before, []]);
});

test("a download is held to the operator's hosts and limits, and is checked like an upload", async () => {
  const cases = [
    [[at("/unlisted")], /^403 .* redirects to an address/],
    [[at("/circle")], /^400 .*max_redirects/],
    [[at("/silent"), at("/missing?secret")], /^400 .*\/missing", .* answered 404/],
    [[at("/nameless")], /^400 .*Content-Disposition/],
    [[at("/endless")], /^413 .*fetch.max_file_mb/],
    [[at("/large")], /^413 The max tier takes files of up to 1 MB/],
    [[at("/silent")], /^400 .*timeout_seconds/],
    [[at("/not-pdf")], /^400 .*"a.pdf"/],
    [[at("/one"), at("/infected", { embedded: true })], /^400 .*Test.Marker/],
  ];
  await Promise.all(cases.map(async ([entries, expected]) => expect(await refusal(entries)).toMatch(expected)));
  expect(unlisted.requests).toEqual([]);
  expect(port.service.log()).not.toContain("secret");
  expect(port.service.objects()).toEqual([]);
  expect(readdirSync(join(port.service.dataDir, "scratch")).filter((name) => name.startsWith("form"))).toEqual([]);
});

test.each([
  ["attachment; filename=a.pdf", "a.pdf"],
  ['filename="no type.pdf"', "no type.pdf"],
  ['inline; name="x; filename=b"; FILENAME = "a;\\"1\\".pdf"; size=1', 'a;"1".pdf'],
  ["attachment; filename*=UTF-8''Gr%C3%B6%C3%9Fe.pdf; filename=Groesse.pdf", "Größe.pdf"],
  ["attachment; filename*=iso-8859-1'de'%F6.pdf", "ö.pdf"],
  ["attachment; filename*=other''a; filename=b", "b"],
  ['attachment; filename="\xc3\xb6.pdf"', "ö.pdf"],
  ['attachment; filename="C:\\docs\\a.pdf"', "a.pdf"],
  ["attachment; filename=../../a.pdf", "a.pdf"],
  ["attachment; filename=..", undefined],
  ["attachment", undefined],
])("the name in %s", (header, name) => expect(dispositionName(header)).toBe(name));

test("any name is read back from its header, and no header gives a name with a folder", () => {
  const property = fc.property(fc.string({ unit: "binary" }), fc.string(), (name, noise) => {
    expect(dispositionName(attachment(name))).toBe(attachmentName(name));
    expect(dispositionName(`filename=${noise}`) ?? "none").not.toMatch(/[/\\]|^\.{0,2}$/);
  });
  fc.assert(property, { seed: 17, numRuns: 500 });
});
