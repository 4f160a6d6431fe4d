import { afterAll, expect, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PDFDocument } from "pdf-lib";
import { ConvertdError } from "../../src/core/errors";
import { engineRig } from "../support/converter";
import { inputPath, tempDir } from "../support/folders";
import { attempt, tool } from "../support/tools";

let requests = 0;
const allowed = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => new Response(`${++requests}`) });
afterAll(() => allowed.stop(true));
const { convert, run, catalog } = await engineRig({ fetch: { allowed_hosts: [allowed.url.host] } });
const input = (name) => readFileSync(inputPath(name));
const pagesOf = (path, ...options) =>
  attempt("pdftotext", ...options, path, "-")
    .out.split("\f")
    .slice(0, -1);
const jsonOf = (path, key, ...options) =>
  JSON.parse(tool("qpdf", ...options, "--json", `--json-key=${key}`, path))[key];
const outline = (marks) => marks.map((mark) => [mark.title, mark.destpageposfrom1, ...outline(mark.kids)]);

async function pdfSaying(words) {
  const document = await PDFDocument.create();
  document.addPage().drawText(words, { x: 50, y: 500 });
  return document.save();
}

let boundaries = 0;

/** Each attachment is `[name, content, type?]`. */
function mail(body, ...attachments) {
  const boundary = `part-${++boundaries}-`;
  const parts = attachments.map(([name, content, type = "application/octet-stream"]) => {
    const isMail = type === "message/rfc822";
    return [
      `Content-Type: ${type}`,
      `Content-Disposition: attachment; filename*=UTF-8''${encodeURIComponent(name)}`,
      `Content-Transfer-Encoding: ${isMail ? "8bit" : "base64"}`,
      "",
      isMail ? content : Buffer.from(content).toString("base64").replace(/.{76}/g, "$&\r\n"),
    ].join("\r\n");
  });
  const headers = "From: a@example.com\r\nTo: b@example.com\r\nDate: Mon, 2 Mar 2020 10:00:00 +0000\r\nSubject: Papers";
  const all = [`Content-Type: text/plain\r\n\r\n${body}`, ...parts].map((part) => `--${boundary}\r\n${part}\r\n`);
  const type = `MIME-Version: 1.0\r\nContent-Type: multipart/mixed; boundary="${boundary}"`;
  return `${headers}\r\n${type}\r\n\r\n${all.join("")}--${boundary}--\r\n`;
}

function saved(content) {
  const path = join(tempDir("mail"), "letter.eml");
  writeFileSync(path, content);
  return path;
}

const print = (content, options, request) => convert(saved(content), "pdf", { options, ...request });
const first = await pdfSaying("First paper");
const second = await pdfSaying("Second paper");

test.each(["list", "embed", "append"])("a mail with no attachments is printed with %s", async (attachments) => {
  const { output, outputs, warnings } = await print(mail("Hello"), { attachments });
  expect(outputs.map(({ name }) => name)).toEqual(["letter.pdf"]);
  expect(warnings).toEqual([]);
  expect(pagesOf(output)).toEqual([expect.stringContaining("Hello")]);
});

test("listing the attachments adds no stage", () => {
  const { plan } = catalog.accept({ sourceMime: "message/rfc822", target: "pdf" }, false);
  expect(plan.filter(({ operation }) => operation.takesAttachments)).toEqual([]);
});

test("embedded files keep their names and bytes, also in a locked selection of pages", async () => {
  const program = Buffer.from([0, 1, 2, 255]);
  const content = mail("Hello", ["Счёт €.pdf", first], ["a.bin", program], ["a.bin", "other"]);
  const { output, outputs } = await print(content, { attachments: "embed", page_range: "1,1", password: "secret" });
  expect(outputs.map(({ name }) => name)).toEqual(["letter.pdf"]);
  expect(attempt("qpdf", "--check", output).code).not.toBe(0);
  const names = Object.values(jsonOf(output, "attachments", "--password=secret")).map((file) => file.preferredname);
  expect(names.sort()).toEqual(["a (2).bin", "a.bin", "Счёт €.pdf"]);
  const bytesOf = (name) => attempt("qpdf", "--password=secret", `--show-attachment=${name}`, output).bytes;
  expect(bytesOf("Счёт €.pdf")).toEqual(Buffer.from(first));
  expect(bytesOf("a.bin")).toEqual(program);
  expect(bytesOf("a (2).bin").toString()).toBe("other");
});

test("appended files follow the mail under bookmarks, and so do those of a forwarded mail", async () => {
  const forwarded = ["old.eml", mail("Earlier words", ["second.pdf", second]), "message/rfc822"];
  const content = mail("Hello", ["Счёт.pdf", first], forwarded, ["photo.png", input("quadrants.png")]);
  const { output, outputs, warnings } = await print(content, { attachments: "append" });
  expect(outputs.map(({ name }) => name)).toEqual(["letter.pdf"]);
  expect(warnings).toEqual([]);
  const expected = ["Earlier words", "First paper", "Second paper", ""];
  expect(pagesOf(output)).toEqual(expected.map((words) => expect.stringContaining(words)));
  expect(outline(jsonOf(output, "outlines")).slice(-3)).toEqual([
    ["Счёт.pdf", 2],
    ["second.pdf", 3],
    ["photo.png", 4],
  ]);
});

test("page_range and password apply to the mail with its appended pages", async () => {
  const content = mail("Hello", ["a.pdf", first], ["b.pdf", second]);
  const { output } = await print(content, { attachments: "append", page_range: "3", password: "secret" });
  expect(attempt("pdftotext", output, "-").code).not.toBe(0);
  expect(pagesOf(output, "-upw", "secret")).toEqual([expect.stringContaining("Second paper")]);
});

test("what cannot be appended is named, and the rest is appended", async () => {
  const unfit = [
    ["song.flac", input("quiet.flac")],
    ["locked.pdf", input("locked.pdf")],
    ["broken.pdf", input("report.pdf").subarray(0, 300)],
    ["unknown.bin", Buffer.from([0, 1, 2, 255])],
  ];
  const content = mail("Hello", ...unfit, ["a.pdf", first]);
  const { output, warnings, messages } = await print(content, { attachments: "append" });
  expect(warnings).toEqual(unfit.map(() => "attachment_not_appended"));
  expect(messages).toEqual(unfit.map(([name]) => expect.stringContaining(name)));
  expect(messages[1]).toContain("locked with a password");
  expect(pagesOf(output).slice(1)).toEqual([expect.stringContaining("First paper")]);
});

test("a mail that was attached as a plain file is appended with its own attachments", async () => {
  const content = mail("Hello", ["saved", mail("Earlier words", ["second.pdf", second])]);
  const { output } = await print(content, { attachments: "append" });
  const expected = ["Hello", "Earlier words", "Second paper"];
  expect(pagesOf(output)).toEqual(expected.map((words) => expect.stringContaining(words)));
  const saved = outline(jsonOf(output, "outlines")).at(-1);
  expect([saved[0], saved[1], saved.at(-1)]).toEqual(["saved", 2, ["second.pdf", 3]]);
});

test("such mails are followed five deep", async () => {
  let content = mail("Innermost");
  for (let depth = 6; depth > 0; depth--) content = mail("Forwarding", [`mail-${depth}`, content]);
  const { messages } = await print(content, { attachments: "append" });
  expect(messages).toContainEqual(expect.stringMatching(/"mail-6" was not appended.*5 mails deep/));
});

test("an attached page sees none of the job's assets", async () => {
  const page = ["page.html", '<!doctype html><p>A page<img src="photo.png">'];
  const assets = [{ path: inputPath("quadrants.png"), name: "photo.png" }];
  const steps = [{ op: "convert", to: "pdf", attachments: "append" }];
  const { output, warnings, messages } = await run([saved(mail("Hello", page))], steps, { assets });
  expect(pagesOf(output)[1]).toContain("A page");
  expect(warnings).toEqual(["links_ignored"]);
  expect(messages[0]).toStartWith('"page.html": ');
});

test("an attached page fetches nothing, even from an allowed host", async () => {
  const page = `<!doctype html><p>A page<img src="${allowed.url}seen.png">`;
  const { output } = await print(mail("Hello", ["page.html", page]), { attachments: "append" });
  expect(pagesOf(output)[1]).toContain("A page");
  expect(requests).toBe(0);
  await convert(saved(page), "pdf", { source: "html" });
  expect(requests).toBe(1);
});

test("the pictures of a mail's pages include the appended ones", async () => {
  const { output } = await convert(saved(mail("Hello", ["a.pdf", first])), "zip", {
    options: { attachments: "append" },
  });
  expect(tool("unzip", "-Z1", output).split("\n")).toHaveLength(2);
});

test("PDF/A takes no attachments", () => {
  const request = { sourceMime: "message/rfc822", target: "pdf", preset: "archive", options: { attachments: "embed" } };
  expect(() => catalog.accept(request, true)).toThrow(/attachments must be list with the archive preset/);
});

test("each mail of a job gets its own attachments, and a warning names the mail", async () => {
  const files = [
    { path: saved(mail("One", ["a.pdf", first])), name: "one.eml" },
    { path: saved(mail("Two", ["a.flac", input("quiet.flac")])), name: "two.eml" },
  ];
  const { outputs, messages } = await run(files, [{ op: "convert", to: "pdf", attachments: "append" }]);
  expect(outputs.map(({ name, path }) => [name, pagesOf(path).length])).toEqual([
    ["one.pdf", 2],
    ["two.pdf", 1],
  ]);
  expect(messages).toEqual([expect.stringMatching(/^"two.eml": .*"a.flac"/)]);
});

test.each(["malware_detected", "scanner_unavailable"])("%s within a forwarded mail fails the job", async (code) => {
  async function scan(path) {
    if (readFileSync(path, "latin1") === "marked") throw new ConvertdError(code, "Refused.");
  }
  const content = mail("Hello", ["old.eml", mail("Earlier", ["a.txt", "marked"]), "message/rfc822"]);
  const error = await print(content, { attachments: "append" }, { scan }).catch((thrown) => thrown);
  expect(error.code).toBe(code);
});

test("a cancel while an attachment is converted ends the job", async () => {
  const controller = new AbortController();
  const reason = new ConvertdError("timeout", "Stopped.");
  // A PDF that is encrypted is scanned a second time, once it is open.
  async function scan(path) {
    if (path.endsWith("opened.pdf")) controller.abort(reason);
  }
  const content = mail("Hello", ["a.pdf", input("restricted.pdf")]);
  const request = { scan, signal: controller.signal };
  expect(await print(content, { attachments: "append" }, request).catch((thrown) => thrown)).toBe(reason);
});
