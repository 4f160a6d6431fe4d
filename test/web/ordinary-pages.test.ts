import { expect, setDefaultTimeout, test } from "bun:test";
import { readFileSync } from "node:fs";
import sharp from "sharp";
import { engineRig } from "../support/converter";
import { tool } from "../support/tools";
import { textOf, written } from "./print-support";

// Chromium's defaults print each of these pages wrongly, and say nothing.

setDefaultTimeout(90_000);

const rig = await engineRig();

function print(html, options = {}, assets = {}, name = "page.html") {
  const files = Object.entries(assets).map(([assetName, content]) => written(content, assetName));
  return rig.run([written(html, name)], [{ op: "convert", to: "pdf", ...options }], { assets: files });
}

const table = (width) => `<table width=${width}><tr><td>First<td style="text-align: end">Last</table>`;
const wordsOf = (pdf) => textOf(pdf).split(" ").sort().join(" ");
const font = (name) => readFileSync(tool("fc-match", "-f", "%{file}", name).trim());
const bytes = (text) => Buffer.from(text, "latin1");

test.each([
  ["on narrow paper", table(680), { paper: "100x150mm" }],
  ["on the page's own narrow paper", `<style>@page { size: 100mm 150mm }</style>${table(680)}`, {}],
  ["that is enlarged", table(680), { scale: 2 }],
  ["in a box that scrolls", `<div style="overflow-x: auto">${table(1100)}</div>`, {}],
  ["in a box that scrolls only on its paper", `<div style="overflow: auto">${table(680)}</div>`, { paper: "a5" }],
  ["in a centred column", `<div style="width: 600px; margin: auto">${table(1000)}</div>`, {}],
  ["that runs right to left", `<html dir=rtl><style>@page { margin: 30mm }</style>${table(680)}`, {}],
  [
    "beside a link hidden to the left",
    `<html dir=rtl><a style="position: absolute; left: -9999px">Skip</a>${table(1500)}`,
    {},
  ],
])("a table %s is printed whole", async (_, html, options) => {
  const { output, warnings } = await print(`<!doctype html>${html}`, options);
  expect(wordsOf(output)).toBe("First Last");
  expect(warnings).not.toContain("content_missing");
});

test("code that scrolls is wrapped", async () => {
  const line = `${"word ".repeat(60)}end`;
  const html = `<style>div, code { display: block; overflow-x: auto }</style><div><pre><code>${line}</code></pre></div>`;
  const { output, warnings } = await print(html);
  expect([textOf(output), warnings]).toEqual([line, []]);
});

test("single_page works with paper, and with heights that follow the window", async () => {
  const html = `<!doctype html><body style="min-height: 100vh"><div style="height: 100vh">First</div><p>Last`;
  const { output } = await print(html, { single_page: true, paper: "a5" });
  expect(textOf(output)).toBe("First Last");
  expect(tool("pdfinfo", output)).toMatch(/Pages: +1\n.*Page size: +420 x/s);
});

test("assets are read in the page's encoding or their own, whatever their names", async () => {
  const html = `<!doctype html><meta charset=windows-1251><link rel=stylesheet href=css2><link rel=stylesheet href=b.css>
    <p>\xec\xe8\xf0</p><script type=module src=app.js.download></script>`;
  const assets = {
    css2: bytes('p::before { content: "\xe4\xe0 " }'),
    "b.css": bytes('@charset "iso-8859-1"; p::after { content: " \xe9t\xe9" }'),
    "app.js.download": 'document.body.append("Grüße")',
  };
  expect(textOf((await print(bytes(html), { javascript: true }, assets)).output)).toBe("да мир été Grüße");
});

test("optional fonts and those of the margins are used, and what is damaged or out of sight is named", async () => {
  const html = `<!doctype html><style>
    @font-face { font-family: A; src: url(a.ttf); font-display: optional }
    @font-face { font-family: B; src: url(b.ttf) }
    @font-face { font-family: C; src: url(c.ttf) }
    @page { margin: 20mm; @top-left { content: "Top"; font-family: B } }
    </style><p style="font-family: A">Text<p style="font-family: C">More<img src=a.png>
    <div style="height: 20px; overflow: auto">${"Line<br>".repeat(9)}</div>`;
  const assets = { "a.ttf": font("Liberation Mono"), "b.ttf": font("Liberation Sans"), "c.ttf": "no", "a.png": "no" };
  const { output, warnings } = await print(html, {}, assets);
  expect(tool("pdffonts", output)).toContain("LiberationMono");
  expect(tool("pdffonts", output)).toContain("LiberationSans");
  expect(warnings.sort()).toEqual(["content_missing", "font_missing", "images_dropped"]);
});

test("MHTML shows its fonts, backgrounds, frames and shadow trees", async () => {
  const picture = (width) =>
    sharp({ create: { width, height: 9, channels: 3, background: "red" } })
      .png()
      .toBuffer();
  const part = (type, location, content) =>
    `--B\r\nContent-Type: ${type}\r\nContent-Transfer-Encoding: base64\r\nContent-Location: https://example.org/${location}\r\n\r\n${Buffer.from(content).toString("base64")}\r\n`;
  const page = `<!doctype html><link rel=stylesheet href="css/a.css"><h1>Title</h1>
    <p style="background: url(&quot;b.png&quot;) no-repeat"><template shadowmode=open>Shadow</template></p>
    <picture><source srcset="none.png 1x, c.png 2x"><img src="none.png"></picture><iframe src="frame"></iframe>`;
  const parts = [
    part("text/html", "", page),
    part(
      "text/css",
      "css/a.css",
      "@font-face { font-family: A; src: url(a.ttf) } h1 { font: 2em A; background: url('a.png') no-repeat }",
    ),
    part("font/ttf", "css/a.ttf", font("Liberation Mono")),
    part("text/html", "frame", '<meta charset=utf-8>"Café" &amp;lt;<iframe src="frame" hidden srcdoc=""></iframe>'),
    part("image/png", "css/a.png", await picture(11)),
    part("image/png", "b.png", await picture(12)),
    part("image/png", "c.png", await picture(13)),
  ];
  const mhtml = `MIME-Version: 1.0\r\nContent-Type: multipart/related; boundary=B\r\n\r\n${parts.join("")}--B--\r\n`;
  const { output, warnings } = await print(mhtml, {}, {}, "page.mhtml");
  expect([textOf(output), warnings]).toEqual(['Title Shadow "Café" &lt;', []]);
  expect(tool("pdffonts", output)).toContain("LiberationMono");
  const widths = tool("pdfimages", "-list", output).match(/(?<= image +)\d+/g);
  expect(widths.sort()).toEqual(["11", "12", "13"]);
});
