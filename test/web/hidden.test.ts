import { expect, setDefaultTimeout, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import sharp from "sharp";
import { printablePage } from "../../src/readers/html/page";
import { shownPage, textOf, withoutHiddenParts } from "../../src/readers/html/shown";
import { documents } from "../support/document";
import { tempDir } from "../support/folders";
import { tool } from "../support/tools";

setDefaultTimeout(60_000);
const folder = tempDir("hidden");

function file(name, content) {
  const path = join(folder, name.replaceAll("/", "-"));
  writeFileSync(path, content);
  return { path, name };
}
const marks = (text) => text.match(/SEEN|GONE/g) ?? [];
const shown = (html) => textOf(shownPage(html).root);

// In each page, a browser prints every SEEN and no GONE.
const PAGES = {
  "the hidden attribute": "<style>.on{display:block}</style><p hidden><b>GONE</b><p>SEEN<p hidden class=on>SEEN",
  "cells with no end tags": "<table><tr hidden><td><b>GONE<tr><td hidden><i>GONE<td>SEEN</table>",
  specificity:
    "<style>#a{display:block} p.b{display:none} .b{display:block}</style><p id=a class=b>SEEN<p class=b>GONE",
  ":where and :is":
    "<style>p{display:none} :where(#a){display:block} :is(#b){display:block}</style><p id=a>GONE<p id=b>SEEN",
  "!important":
    "<style>p{display:none!important}</style><p style='display:block'>GONE<p style='display:block !IMPORTANT'>SEEN",
  "an unknown value": "<p style='display:none;display:-ms-flexbox'>GONE<p style='*display:none'>SEEN",
  visibility: "<div style='visibility:hidden'>GONE<p>GONE<b style='visibility:visible'>SEEN</b></div>",
  "custom properties":
    "<style>:root{--a:none;--b:var(--a);--c:var(--c)} p{display:var(--b)} i{display:var(--c,none)}</style><p>GONE<p style='--b:block'>SEEN<i>GONE</i>",
  media:
    "<style>@media print{.a{display:none}} @media screen,(max-width:400px){.b{display:none}} @media not screen{@media (min-width:30em){.c{display:none}}}</style><style media=screen>p{display:none}</style><p class=a>GONE<p class=b>SEEN<p class=c>GONE",
  layers:
    "<style>@layer x,y; .b{display:block} @layer y{p{display:none}} @layer x{#a{display:block}}</style><p id=a>GONE<p class=b>SEEN",
  "nesting and @supports":
    "<style>@supports (display:grid){div{& > b{display:none} i{display:none}}} @supports not (display:grid){div{display:none}}</style><div><b>GONE</b><i>GONE</i>SEEN</div>",
  "escaped and faulty CSS":
    "<style><!-- a{color red} .md\\:off{display:none} p::after,p:hover{display:none} --> .b{display:none</style><p class=md:off>GONE<p>SEEN<p class=b>GONE",
  "implied elements":
    "<style>body>table>tbody>tr:nth-child(2n){display:none}</style><table><tr><td>SEEN<tr><td>GONE</table>",
  siblings:
    "<style>h2~p:not(:nth-last-of-type(1)),div:has(>.x){display:none}</style><p>SEEN<h2>SEEN</h2><p>GONE<p>SEEN<div>GONE<i class=x></i></div>",
  "a template":
    "<template><style>p{display:none}</style>GONE</template><p>SEEN<noscript>SEEN</noscript><video>GONE</video>",
  "details and dialogs":
    "<details>GONE<summary>SEEN</summary><p>GONE</details><details open>SEEN</details><dialog>GONE</dialog><dialog open>SEEN</dialog><p popover>GONE",
  fields:
    "<input type=HIDDEN value=GONE><input type=password value=GONE><input value=SEEN><textarea>SEEN</textarea><select><option>GONE<option selected>SEEN</select><select><option>SEEN<option>GONE</select>",
  preheaders:
    "<div style='max-height:0;overflow:hidden'>GONE</div><span style='opacity:0'>GONE</span><p style='font:0/0 a'>GONE<p style='color:transparent'>GONE<p style='height:0'>SEEN",
  "columns in a box with no font size":
    "<div style='font-size:0'>GONE<p style='font-size:2em'>GONE<p style='font-size:14px'>SEEN</div>",
  "text off the page":
    "<p style='position:absolute;left:-9999px'>GONE<p style='text-indent:-999em'>GONE<p style='position:absolute;clip:rect(0,0,0,0)'>GONE<p style='left:-9999px'>SEEN<p style='position:relative;left:-5px'>SEEN",
  "what only looks hidden":
    "<p style='opacity:0;animation:in 1s forwards'>SEEN<p style='height:0;padding-bottom:56%;overflow:hidden'>SEEN<p aria-hidden=true>SEEN<p style='color:transparent;background-clip:text'>SEEN",
};

test.each(Object.entries(PAGES))("only what a browser shows is kept: %s", (_, html) => {
  const expected = marks(html).filter((mark) => mark === "SEEN");
  expect(marks(shown(html))).toEqual(expected);
  expect(marks(withoutHiddenParts(html, () => {}))).toEqual(expected);
});

test("a table too large for its styles to be read comes with a warning", () => {
  const warnings = [];
  withoutHiddenParts(`<table hidden>${"<tr><td>1".repeat(3e6)}`, (code) => warnings.push(code));
  expect(warnings).toEqual(["layout_approximate"]);
});

test("a drawing loses the parts that the page hides", () => {
  const page = shownPage("<style>.a{display:none}</style><svg><text>SEEN</text><text class=a>GONE</text></svg>");
  const { src } = page.root.children[0].children[0].attributes;
  expect(marks(atob(src.split(",")[1]))).toEqual(["SEEN"]);
});

test("deep nesting and runaway custom properties lose no text", () => {
  const doubling = Array.from({ length: 50 }, (_, n) => `--v${n + 1}:var(--v${n}) var(--v${n})`).join(";");
  const html = `<style>:root{--v0:x;${doubling}} b{display:var(--v50)}</style>${"<span>".repeat(20_000)}<b>SEEN</b>`;
  expect(shown(html)).toBe("SEEN");
});

test("the strongest declaration decides, in any tree and under any rules", () => {
  const declaration = fc.record({
    property: fc.constantFrom("display", "visibility"),
    hides: fc.boolean(),
    important: fc.boolean(),
  });
  const selector = fc.constantFrom(
    { css: "div", weight: 1, fits: () => true },
    { css: ".a", weight: 10, fits: (box) => box.kind === "a" },
    { css: "div.b", weight: 11, fits: (box) => box.kind === "b" },
    { css: ".a > div", weight: 11, fits: (box) => box.parent?.kind === "a" },
    { css: "div:nth-child(2n)", weight: 11, fits: (box) => box.before.length % 2 === 1 },
    { css: ".b ~ .a", weight: 20, fits: (box) => box.kind === "a" && box.before.some(({ kind }) => kind === "b") },
  );
  const rules = fc.array(fc.record({ selector, declaration, media: fc.constantFrom("all", "print", "screen") }));
  const { tree } = fc.letrec((tie) => ({
    tree: fc.record({
      kind: fc.constantFrom("a", "b", "c"),
      inline: fc.option(declaration, { freq: 2 }),
      children: fc.oneof({ maxDepth: 3 }, fc.constant([]), fc.array(tie("tree"), { maxLength: 4 })),
    }),
  }));
  const VALUES = { display: ["block", "none"], visibility: ["visible", "hidden"] };
  const css = ({ property, hides, important }) =>
    `${property}:${VALUES[property][+hides]}${important ? "!important" : ""}`;

  const check = (sheet, top) => {
    const expected = [];
    let count = 0;
    function write(box, isGone, isInvisible) {
      const applying = sheet
        .filter(({ selector, media }) => media !== "screen" && selector.fits(box))
        .map(({ selector, declaration }) => ({ ...declaration, weight: selector.weight }))
        .concat(box.inline ? [{ ...box.inline, weight: 1000 }] : [])
        .sort((a, b) => a.important - b.important || a.weight - b.weight);
      const hides = (name) => applying.findLast(({ property }) => property === name)?.hides;
      const gone = isGone || hides("display");
      const invisible = hides("visibility") ?? isInvisible;
      const word = `w${count++}`;
      if (!gone && !invisible) expected.push(word);
      const inner = box.children.map((child, index) =>
        write({ ...child, parent: box, before: box.children.slice(0, index) }, gone, invisible),
      );
      return `<div class=${box.kind} style="${box.inline ? css(box.inline) : ""}">${word} ${inner.join("")}</div>`;
    }
    const body = write({ ...top, before: [] }, false, false);
    const style = sheet.map((rule) => `@media ${rule.media}{${rule.selector.css}{${css(rule.declaration)}}}`);
    expect(shown(`<style>${style.join("")}</style>${body}`).match(/w\d+/g) ?? []).toEqual(expected);
  };
  fc.assert(fc.property(rules, tree, check), { seed: 14, numRuns: 300 });
});

test("no jumble of markup and CSS gives LibreOffice an address to open", async () => {
  const piece = fc.constantFrom(
    ...'<style>|</style>|<p style="|">|<img src=|<link rel=stylesheet href=|<svg>|<table background=|>|p{|}|;|:|background:|@import |@media |@layer |@page |url(|u\\72l(|&#117;rl(|ur|l(|/**/|/*|other.png|)|"|&|var(--a)|:is(|~'.split(
      "|",
    ),
  );
  const check = async (pieces) => {
    const page = await printablePage(`Text${pieces.join("")}`, () => {}, { maxMegapixels: 1, loadSharp: () => sharp });
    const css = page.match(/<style>.*?<\/style>| style="[^"]*"/gs).join("");
    expect(css).not.toMatch(/url\s*\(|@import|\\/i);
    expect(page).not.toMatch(/<link|<[^<>]* (background=|src="(?!data:))/);
  };
  await fc.assert(fc.asyncProperty(fc.array(piece, { maxLength: 25, size: "max" }), check), { seed: 14, numRuns: 500 });
});

const READERS = {
  docx: (path) => tool("unzip", "-p", path, "word/document.xml"),
  odt: (path) => tool("unzip", "-p", path, "content.xml"),
  epub: (path) => tool("unzip", "-p", path),
  xlsx: (path) => tool("unzip", "-p", path),
};

test.each(["docx", "odt", "rtf", "txt", "epub", "html", "xlsx", "csv"])(
  "%s holds nothing that the sheets among the assets hide",
  async (to) => {
    const html = `<link rel=stylesheet href="../css/main.css?v=2"><p class=a>GONE<p class=a id=b>SEEN
      <table><tr><td>Total<td>12<tr class=c><td>GONE<td>99</table>`;
    const assets = [
      file("css/main.css", '@import "more rules.css" print; .a{display:none} body > #b{display:block}'),
      file("css/more rules.css", "@import url(main.css); .c{display:none}"),
    ];
    const { output, warnings } = await documents.run([file("pages/a.html", html)], [{ op: "convert", to }], { assets });
    expect(marks(READERS[to]?.(output) ?? readFileSync(output, "utf8"))).toEqual(["SEEN"]);
    expect(warnings).toEqual([]);
  },
);

test("a picture among the assets is used, and a missing one is reported", async () => {
  const picture = sharp({ create: { width: 30, height: 20, channels: 3, background: "teal" } });
  const assets = [file("img/logo.png", await picture.png().toBuffer())];
  const page = file("a.html", '<img src="./img/logo.png"><img src="other.png" alt="Other">');
  const { output, warnings } = await documents.run([page], [{ op: "convert", to: "docx" }], { assets });
  const stored = Bun.spawnSync(["unzip", "-p", output, "word/media/*"]).stdout;
  expect(await sharp(stored).metadata()).toMatchObject({ width: 30, height: 20 });
  expect(warnings).toEqual(["links_ignored"]);
});

test("the sheets that an MHTML file imports hide text too", async () => {
  const parts = [
    [
      "html",
      "a.html",
      "<link rel=stylesheet href=css/a.css><style>@import 'c.css';</style><p class=b>GONE<p class=c>GONE<p>SEEN",
    ],
    ["css", "css/a.css", "@import url(b.css);"],
    ["css", "css/b.css", "@import url(a.css); .b{display:none}"],
    ["css", "c.css", ".c{display:none}"],
  ].map(([type, name, text]) => `--x\nContent-Type: text/${type}\nContent-Location: file:///site/${name}\n\n${text}\n`);
  const mhtml = `MIME-Version: 1.0\nContent-Type: multipart/related; boundary=x\n\n${parts.join("")}--x--\n`;
  const { output } = await documents.convert(file("a.mhtml", mhtml).path, "txt");
  expect(marks(readFileSync(output, "utf8"))).toEqual(["SEEN"]);
});

test("right-to-left text keeps the centring that a style sheet sets", async () => {
  const html =
    "<style>main > h1, .mid{text-align:center}</style><main><h1>שלום</h1></main><div class=mid><p>עולם</div><p>סוף";
  const { output } = await documents.convert(file("a.html", html).path, "docx");
  const paragraphs = READERS.docx(output).match(/<w:p>.*?<\/w:p>/gs);
  expect(paragraphs.map((paragraph) => paragraph.includes('<w:jc w:val="center"'))).toEqual([true, true, false]);
});

test("in a document, wide pictures and tables fit the page, and paragraphs start where they are read from", async () => {
  const picture = await sharp({ create: { width: 3000, height: 60, channels: 3, background: "teal" } })
    .png()
    .toBuffer();
  const cells = Array.from({ length: 8 }, (_, index) => `<td width=300 nowrap>cell${index}`).join("");
  const html = `<title/><img src="data:image/png;base64,${picture.toString("base64")}">
    <table width=2400><tr>${cells}</table><p>שלום עולם 11 בלבד<p>Plain 22`;
  const saved = await documents.convert(file("a.html", html).path, "odt");
  const { output } = await documents.convert(saved.output, "pdf");
  const words = tool("pdftotext", "-bbox", output, "-");
  const isAtRight = (word) => Number(new RegExp(`xMin="([\\d.]+)"[^>]*>${word}<`).exec(words)[1]) > 300;
  expect(["cell7", "11", "22"].map(isAtRight)).toEqual([true, true, false]);
  const columns = tool("pdfimages", "-list", output).split("\n")[2].trim().split(/\s+/);
  expect(columns[3] / columns[12]).toBeCloseTo(6.67, 1);
});
