import { expect, setDefaultTimeout, test } from "bun:test";
import { readFileSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import sharp from "sharp";
import { standaloneHtml } from "../../src/engines/text/worker/standalone";
import { documents } from "../support/document";
import { tempDir } from "../support/folders";
import { tool } from "../support/tools";

setDefaultTimeout(60_000);
const folder = tempDir("text");
const png = await sharp({ create: { width: 3000, height: 600, channels: 3, background: "teal" } })
  .png()
  .toBuffer();
const PICTURE = `data:image/png;base64,${png.toString("base64")}`;

function file(name, content) {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}
const convert = (name, content, target, request?) => documents.convert(file(name, content), target, request);
const printed = (pdf) => tool("pdftotext", "-layout", pdf, "-").replace(/\s+/g, " ");
const pictures = (pdf) => tool("pdfimages", "-list", pdf).split("\n").slice(2);

test("plain text keeps its lines, whatever their ends and encoding", async () => {
  const { output } = await convert("a.txt", Buffer.from("Größe\r\n<b>two</b>\rthree\n", "latin1"), "txt");
  expect(readFileSync(output, "utf8").trim().split(/\r?\n/)).toEqual(["Größe", "<b>two</b>", "three"]);
});

test.each([
  ["a.txt", " \r\n\t"],
  ["a.md", ""],
  ["a.html", "<title>App</title><div id=root></div><script>draw()</script>"],
])("a blank %s is nothing to convert", async (name, content) => {
  await expect(convert(name, content, "pdf")).rejects.toMatchObject({ code: "nothing_to_convert" });
});

test.each([
  ["a wrong charset", "<meta charset=iso-8859-1><h1>Größe</h1>"],
  ["a false claim of UTF-8", Buffer.from("<meta charset=utf-8><p>Größe", "latin1")],
  ["XHTML", '<?xml version="1.0"?><html><head><title/><script src="a.js"/></head><body><p>Größe</p></body></html>'],
  ["entities", "Gr&ouml;&szlig;&#101;&NewLine;"],
  ["scripts and hidden parts", "<script>if (a<b) run()</script><div hidden>no</div><main>Größe</main>"],
])("HTML with %s prints just its text, on one page", async (_, html) => {
  const { output } = await convert("a.html", html, "pdf");
  expect(printed(output)).toBe("Größe");
  expect(tool("pdfinfo", output)).toMatch(/Pages:\s+1\n/);
});

test("wide pictures and tables fit the page", async () => {
  const cells = Array.from({ length: 8 }, (_, index) => `<td width=300 nowrap>cell${index}`).join("");
  const { output } = await convert("a.html", `<img src="${PICTURE}"><table width=2400><tr>${cells}</table>`, "pdf");
  expect(printed(output)).toContain("cell7");
  const columns = pictures(output)[0].trim().split(/\s+/);
  expect(columns[3] / columns[12]).toBeWithin(4, 7.5);
});

test("a very long word in a table stays whole", async () => {
  const { output } = await convert("a.html", `<table><tr><td>${"W".repeat(150)}<td>right</table>`, "txt");
  expect(readFileSync(output, "utf8")).toContain("W".repeat(150));
});

test("HTML output leaves out text that a tracked change deleted", async () => {
  const rtf = String.raw`{\rtf1{\*\revtbl{Unknown;}{Ann;}}Kept {\deleted\revauthdel1 gone}text\par}`;
  const { output, warnings } = await convert("a.rtf", rtf, "html");
  expect(readFileSync(output, "utf8")).toMatch(/Kept\s+text/);
  expect(warnings).toEqual(["changes_accepted"]);
});

test("linked files are left out, and nothing is fetched", async () => {
  let requests = 0;
  using server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch: () => new Response(png, { status: ++requests && 200 }),
  });
  const html = [server.url, `file://${file("near.png", png)}`].map(
    (url) => `<link rel=stylesheet href="${url}"><style>@import "${url}"; p { background: url(${url}) }</style>
      <p><img src="${url}" alt="Logo"><iframe src="${url}"></iframe><object data="${url}"></object><a href="b.html">next</a>
      <table background="${url}"><tr><td style="background: &#117;rl(${url})">cell</table>`,
  );
  const { output, warnings } = await convert("a.html", html.join(""), "odt");
  const xml = tool("unzip", "-p", output, "content.xml", "styles.xml");
  expect(xml).toContain("Logo");
  expect(xml).not.toMatch(/127\.0\.0\.1|near\.png|b\.html/);
  expect([requests, warnings]).toEqual([0, ["links_ignored"]]);
});

test("Markdown has tables, code and tasks, and no front matter", async () => {
  const markdown =
    "---\r\ntitle: Plan\r\ndraft: true\r\n---\r\n|a|b|\r\n|-|-|\r\n|1|2|\r\n\r\n```\r\n<i>x</i>\r\n```\r\n- [x] done";
  expect(printed((await convert("a.md", markdown, "pdf")).output)).toMatch(
    /^Plan a b 1 2 <i>x<\/i> .*☑ ?done 1 ?\/ ?1$/,
  );
});

test.each(["docx", "epub", "rtf"])("HTML is saved as %s", async (target) => {
  const { output } = await convert("a.html", "<h1>Title</h1><p>Paragraph", target);
  expect(target === "rtf" ? readFileSync(output, "latin1") : tool("unzip", "-p", output)).toContain("Paragraph");
});

test("HTML output stands alone, and names the author only on request", async () => {
  const html = `<meta name=author content="Ann Author"><p>Größe 日本 <img src="${PICTURE}">`;
  const page = readFileSync((await convert("a.html", html, "html")).output, "utf8");
  expect(page).toMatch(/charset="utf-8".*Größe.*日本.*src="data:image\/png/s);
  expect(page).not.toContain("Ann Author");
  const kept = await convert("a.html", html, "html", { preserveMetadata: true });
  expect(readFileSync(kept.output, "utf8")).toContain("Ann Author");
});

test("a sheet's picture is embedded in its HTML, and its script link is not", async () => {
  const spaces = ["office", "table", "text", "drawing", "svg-compatible"].map(
    (name) => `xmlns:${name.replace(/ing|-compatible/, "")}="urn:oasis:names:tc:opendocument:xmlns:${name}:1.0"`,
  );
  const flat = `<?xml version="1.0"?><office:document ${spaces.join(" ")} xmlns:xlink="http://www.w3.org/1999/xlink" office:version="1.2"
    office:mimetype="application/vnd.oasis.opendocument.spreadsheet"><office:body><office:spreadsheet><table:table><table:table-row>
    <table:table-cell><text:p>Größe <text:a xlink:href="javascript:run()">link</text:a></text:p></table:table-cell>
    <table:table-cell><draw:frame svg:width="5cm" svg:height="1cm"><draw:image><office:binary-data>${png.toString("base64")}</office:binary-data>
    </draw:image></draw:frame></table:table-cell></table:table-row></table:table></office:spreadsheet></office:body></office:document>`;
  tool(
    "soffice",
    `-env:UserInstallation=file://${folder}/profile`,
    "--convert-to",
    "ods",
    "--outdir",
    folder,
    file("book.fods", flat),
  );
  const page = readFileSync((await documents.convert(join(folder, "book.ods"), "html")).output, "utf8");
  expect(page).toMatch(/Größe.*src="data:image\//s);
  expect(page).not.toMatch(/javascript:|src="(?!data:)/);
  expect(page.trimEnd()).toEndWith("</html>");
  const picture = Buffer.from(/src="data:image[^,]*,([^"]*)/.exec(page)[1], "base64");
  expect((await sharp(picture).stats()).channels[1].mean).toBeCloseTo(128, -1);
});

test("a page too large to be one HTML file is refused", async () => {
  const input = file("huge", "<p>Text");
  truncateSync(input, 257 * 2 ** 20);
  const saving = standaloneHtml({ input, inputs: [input], output: join(folder, "huge.html") }, { pictureNames: [] });
  await expect(saving).rejects.toMatchObject({ code: "limit_exceeded" });
});
