import { beforeAll, describe, expect, setDefaultTimeout, test } from "bun:test";
import { readFileSync } from "node:fs";
import { HtmlConverter, HtmlScreenshot, MarkdownConverter, MarkdownScreenshot } from "chromiumly";
import sharp from "sharp";
import { inputPath } from "../support/folders";
import { tool } from "../support/tools";
import { firstPagePicture, pagesOf, pixelOf, placeOf, saved, sizeOf } from "./chromium-support";
import { file, sharedGotenberg } from "./rig";

setDefaultTimeout(60_000);

const HTML = "/forms/chromium/convert/html";
const MARKDOWN = "/forms/chromium/convert/markdown";
const SCREENSHOT = "/forms/chromium/screenshot/html";
const [RED, WHITE] = [
  [255, 0, 0, 255],
  [255, 255, 255, 255],
];

let port;
beforeAll(async () => {
  port = await sharedGotenberg();
});

const page = (body) => Buffer.from(`<!doctype html><meta charset="utf-8">${body}`);
const index = (body) => file("index.html", page(body));
const print = async (body, settings) => saved(await new HtmlConverter().convert({ html: page(body), ...settings }));
const sheets = (...words) => words.map((word) => `<h1 style="break-before: page">${word}</h1>`).join("");
const outlineOf = (pdf) => JSON.parse(tool("qpdf", "--json", "--json-key=outlines", pdf)).outlines.map((o) => o.title);

describe("HTML to PDF", () => {
  test("by default it is US Letter with scripts and its title, and without backgrounds, tags or an outline", async () => {
    const style = "<title>Größe</title><style>body { margin: 0; background: red } h1 { margin: 0 }</style>";
    const pdf = await print(`${style}<h1>Plain</h1><script src="app.js"></script>`, {
      assets: [{ name: "app.js", file: Buffer.from("document.write('scripted')") }],
    });
    expect(pagesOf(pdf)).toEqual(["Plain scripted"]);
    expect(sizeOf(pdf)).toEqual([612, 792]);
    expect(placeOf(pdf, "Plain")[0]).toBeWithin(27, 30);
    expect(tool("pdfinfo", pdf)).toMatch(/Title: +Größe[\s\S]*Tagged: +no/);
    expect(outlineOf(pdf)).toEqual([]);
    expect(await pixelOf(firstPagePicture(pdf), 300, 400)).toEqual(WHITE);
  });

  test("paper, margins, scale, backgrounds, ranges, the outline, a header and a footer", async () => {
    const edge = (text) => page(`<style>html { font-size: 16px }</style><p>${text}</p>`);
    const pdf = await print(`<style>body { margin: 0; background: red }</style>${sheets("One", "Two", "Three")}`, {
      header: edge('Head <span class="url"></span>'),
      footer: edge('<span class="pageNumber"></span>/<span class="totalPages"></span>'),
      generateDocumentOutline: true,
      properties: {
        size: { width: "10.16cm", height: "432pt" },
        margins: { top: 1, bottom: "25.4mm", left: "12pc", right: "0px" },
        landscape: true,
        scale: 0.5,
        printBackground: true,
        nativePageRanges: "3-9, -1, 12",
      },
    });
    expect(pagesOf(pdf)).toEqual(["Head One 1/3", "Head Three 3/3"]);
    expect(sizeOf(pdf)).toEqual([432, 288]);
    expect(placeOf(pdf, "One")[0]).toBe(144);
    expect(outlineOf(pdf)).toEqual(["One", "Three"]);
    expect(await pixelOf(firstPagePicture(pdf), 300, 150)).toEqual(RED);
  });

  test("the page's own size is fitted on the paper, unless preferCssPageSize is set", async () => {
    const body = "<style>@page { size: A3; margin: 0 } body { margin: 0 }</style><div style='height: 415mm'>Tall</div>";
    const fitted = await print(body);
    expect([sizeOf(fitted), pagesOf(fitted)]).toEqual([[612, 792], ["Tall"]]);
    const own = await print(body, { properties: { preferCssPageSize: true } });
    expect([sizeOf(own), placeOf(own, "Tall")[0]]).toEqual([[842, 1191], 0]);
  });

  test("singlePage overrules the ranges, and media and tags are as asked", async () => {
    const style = `<style>@media screen and (prefers-color-scheme: dark) { p::after { content: "dark" } }</style>`;
    const pdf = await print(`${style}<p style="height: 2000px"></p>${sheets("End")}`, {
      properties: { singlePage: true, nativePageRanges: "2" },
      emulatedMediaType: "screen",
      emulatedMediaFeatures: [{ name: "prefers-color-scheme", value: "dark" }],
      generateTaggedPdf: true,
    });
    expect(pagesOf(pdf)).toEqual(["dark End"]);
    expect(sizeOf(pdf)[0]).toBe(612);
    expect(tool("pdfinfo", pdf)).toMatch(/Tagged: +yes/);
    expect(outlineOf(pdf)).toEqual([]);
  });

  test.each([
    [{ waitForExpression: "window.state === 'ready'" }],
    [{ waitForSelector: "#late" }],
    [{ waitDelay: "600ms" }],
  ])("%j waits for a script", async (settings) => {
    const late = "document.body.innerHTML = '<p id=late>Late</p>'; window.state = 'ready'";
    expect(pagesOf(await print(`Early<script>setTimeout(() => { ${late} }, 250)</script>`, settings))).toEqual([
      "Late",
    ]);
  });

  test("an empty file gives a blank page", async () => {
    expect(pagesOf(saved(await port.bytes(HTML, { files: file("index.html", "") })))).toEqual([""]);
  });

  test("the shared fields then split and finish it", async () => {
    const fields = { files: index(sheets("One", "Two")), splitMode: "intervals", splitSpan: 1, rotateAngle: 90 };
    const zip = saved(await port.bytes(HTML, fields), "parts.zip");
    const names = tool("unzip", "-Z1", zip).split("\n");
    expect(names.map((name) => name.slice(-6))).toEqual(["_0.pdf", "_1.pdf"]);
    const second = saved(Bun.spawnSync(["unzip", "-p", zip, names[1]]).stdout);
    expect([pagesOf(second), /rot: +(\d+)/.exec(tool("pdfinfo", second))[1]]).toEqual([["Two"], "90"]);
  });

  test.each([
    ["<script>throw new Error('Broken')</script>", { failOnConsoleExceptions: true }, 409, "Error: Broken"],
    [
      "<script>console.log('Calm'); console.warn('Low', 3)</script>",
      { failOnConsoleMessageTypes: '["warning"]' },
      409,
      "shows: [warning] Low 3.",
    ],
    ['<img src="gone.png">', { failOnResourceLoadingFailed: true }, 409, "gone.png"],
    ["Text", { waitForExpression: "nothing.here" }, 400, "nothing is not defined"],
    ["Text", { nativePageRanges: "2-3" }, 400, "'nativePageRanges' names only pages past the end"],
  ])("%s with %j fails with %d", async (body, fields, status, why) => {
    const refusal = await port.refusal(HTML, { files: index(body), ...fields });
    expect(refusal).toStartWith(`${status} The form field '${Object.keys(fields)[0]}'`);
    expect(refusal).toContain(why);
  });
});

describe("Markdown", () => {
  test("each file goes in its place in the template, with math and pictures", async () => {
    const template = '<meta charset="windows-1252">Caf\xe9 {{ toHTML "a.md" }}<hr>{{- toHTML `b.md` -}}';
    const pdf = saved(
      await new MarkdownConverter().convert({
        html: Buffer.from(template, "latin1"),
        markdown: [
          { name: "b.md", file: Buffer.from("| Größe |\n|---|\n| $\\alpha^2$ {{ kept }} |\n\n![](q.png)") },
          { name: "a.md", file: Buffer.from("# First\n\n**bold** $&") },
        ],
        assets: [{ name: "q.png", file: readFileSync(inputPath("quadrants.png")) }],
      }),
    );
    expect(pagesOf(pdf)[0].normalize("NFKC")).toMatch(/^Café First bold \$& Größe (α ?2|2 α) {{ kept }}$/);
    expect(tool("pdffonts", pdf)).toContain("STIXTwoMath");
    expect(tool("pdfimages", "-list", pdf)).toContain(" image ");
  });

  test("a screenshot shows it in the template's style", async () => {
    const png = await new MarkdownScreenshot().capture({
      html: page('<style>h1 { background: red; height: 100px }</style>{{ toHTML "file.md" }}'),
      markdown: Buffer.from("# Title"),
    });
    expect(await pixelOf(png, 700, 60)).toEqual(RED);
  });

  test("a file that the template names and the form lacks is named", async () => {
    const files = [index('{{ toHTML "gone.md" }}'), file("other.md", "Text")];
    expect(await port.refusal(MARKDOWN, { files })).toMatch(/^400 .*"gone\.md"/);
  });
});

describe("screenshots", () => {
  const TALL =
    '<body style="margin: 0; height: 1500px"><p style="margin: 900px 50px; width: 30px; height: 20px; background: red; position: absolute">';
  const shapeOf = async (picture) => {
    const { format, width, height } = await sharp(picture).metadata();
    return `${format} ${width}x${height}`;
  };
  const capture = (properties, more) => new HtmlScreenshot().capture({ html: page(TALL), properties, ...more });

  test("by default it is a png of the whole page, 800 wide", async () => {
    const png = await capture();
    expect([await shapeOf(png), await pixelOf(png, 60, 910), await pixelOf(png, 0, 0)]).toEqual([
      "png 800x1500",
      RED,
      WHITE,
    ]);
  });

  test("clip, the size, the scale factor and omitBackground", async () => {
    const properties = { format: "webp", width: 300, height: 200, clip: true, deviceScaleFactor: 2 };
    const webp = await capture({ ...properties, omitBackground: true }, { optimizeForSpeed: true });
    expect([await shapeOf(webp), (await pixelOf(webp, 5, 5))[3]]).toEqual(["webp 600x400", 0]);
  });

  test("selector takes one element, here as a jpeg of the given quality", async () => {
    const fields = { files: index(TALL), selector: "p", format: "jpeg", quality: 40, deviceScaleFactor: 2 };
    const response = await port.post(SCREENSHOT, fields, { "Gotenberg-Output-Filename": "box" });
    expect(response.headers.get("content-disposition")).toContain('"box.jpeg"');
    const jpeg = saved(await response.bytes(), "box.jpg");
    expect(tool("identify", "-format", "%wx%h %Q %[fx:mean.r>0.95&&mean.g<0.05]", jpeg)).toBe("60x40 40 1");
    expect(await port.refusal(SCREENSHOT, { ...fields, selector: "#none" })).toStartWith(
      "400 The form field 'selector'",
    );
  });
});

test.each([
  [HTML, "paperWidth", "wide"],
  [HTML, "paperHeight", "0.1"],
  [HTML, "marginLeft", "9in"],
  [HTML, "marginTop", "-1"],
  [HTML, "scale", "3"],
  [HTML, "nativePageRanges", "3-1"],
  [HTML, "waitDelay", "5"],
  [HTML, "waitDelay", "1h"],
  [HTML, "emulatedMediaType", "tv"],
  [HTML, "emulatedMediaFeatures", '[{"value":"dark"}]'],
  [HTML, "cookies", '[{"name":"a","value":"hunter2"}]'],
  [HTML, "extraHttpHeaders", '{"X-A":"hunter2\\r\\nX-B: b"}'],
  [HTML, "extraHttpHeaders", '{"X-A":"hunter2;scope=("}'],
  [HTML, "extraHttpHeaders", '{"Host":"hunter2"}'],
  [HTML, "userAgent", "two\nlines"],
  [HTML, "failOnHttpStatusCodes", '["x"]'],
  [HTML, "failOnConsoleMessageTypes", '["shout"]'],
  [SCREENSHOT, "format", "gif"],
  [SCREENSHOT, "quality", "101"],
  [SCREENSHOT, "width", "0"],
  [MARKDOWN, "files", file("notes.txt", "No Markdown")],
  ["/forms/chromium/convert/url", "url", "page.html"],
  ["/forms/chromium/screenshot/url", "url", ""],
])("%s refuses %s=%j by name", async (path, field, value) => {
  const files = [index("Text"), ...(field === "files" ? [value] : [])];
  const refusal = await port.refusal(path, { [field]: value, files });
  expect(refusal).toStartWith(`400 The form field '${field}'`);
  expect(refusal).not.toContain("hunter2");
});
