import { describe, expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { createReferenceFinder } from "../../src/inspect/references";
import { referencesIn } from "../../src/inspect/references/worker";
import { openSandbox } from "../../src/system/sandbox";
import { openScratch } from "../../src/system/scratch";
import { place } from "../cli/place";
import { atEnd, tempDir } from "../support/folders";
import { startService } from "../support/service";
import { IS_THOROUGH } from "../support/thorough";
import { tool } from "../support/tools";

const finder = createReferenceFinder({
  sandbox: await openSandbox("auto", []),
  scratch: await openScratch(join(tempDir("references"), "scratch")),
});
atEnd(() => finder[Symbol.asyncDispose]());

async function namedBy(path, syntax = "html") {
  const files = await finder.filesNamedBy({ path, syntax }, new AbortController().signal);
  return files.map(({ name }) => name).sort();
}

describe("the files that a page names", () => {
  test("are found in attributes, styles, style sheets and frames", async () => {
    const { write, path } = place({});
    const pictures = [
      "a b.png",
      "é.png",
      "1x.png",
      "2,x.png",
      "inline.png",
      "block.png",
      "top.png",
      "svg.png",
      "css/set.png",
      "css/deep/f(1).woff2",
      "frame/in.png",
    ];
    for (const name of [...pictures, "linked.pdf", "comment.png", "unnamed.png"]) write(name, "x");
    write("css/main.css", '/* url(../comment.png) */ @import"deep/more.css";a{background:image-set("set.png" 1x)}');
    write("css/deep/more.css", "@import url(../main.css); @font-face { src: URL(f\\(1\\).woff2?v=2#x) }");
    write("frame/f.html", "<img src=in.png>");
    write(
      "page.html",
      `<meta charset=utf-8><link rel=stylesheet href="css/main.css?v=1"><style>p{background:url('block.png')}</style>
      <img src="a%20b.png" srcset="1x.png, 2,x.png 2x"><IMG SRC="&eacute;.png"><img src=/top.png><img src=gone.png>
      <p style="background: url(inline.png)"><a href=linked.pdf>link</a><!-- <img src=comment.png> -->
      <svg><image xlink:href="svg.png"/></svg><iframe src=frame/f.html></iframe>`,
    );
    expect(await namedBy(path("page.html"))).toEqual(
      [...pictures, "css/main.css", "css/deep/more.css", "frame/f.html"].sort(),
    );
  });

  test("are found in Markdown, but not in its code", async () => {
    const { write, path } = place({});
    for (const name of ["a b.png", "ref.png", "raw.png", "code.png"]) write(name, "x");
    write("a.md", '![](<a b.png>) ![x][r] <img src="raw.png"> `![](code.png)`\n\n[r]: ref.png\n');
    expect(await namedBy(path("a.md"), "md")).toEqual(["a b.png", "raw.png", "ref.png"]);
  });

  test("follow the page's base", async () => {
    const { write, path } = place({});
    for (const name of ["a.png", "img/a.png"]) write(name, "x");
    write("page.html", '<base href="img/"><img src=a.png>');
    expect(await namedBy(path("page.html"))).toEqual(["img/a.png"]);
  });

  test("never lie above its folder, or behind a link that leaves it", async () => {
    const { write, path, cwd } = place({});
    for (const name of ["above.png", "site-2/beside.png", "site/real.png"]) write(name, "x");
    symlinkSync("../above.png", path("site/out.png"));
    symlinkSync(cwd, path("site/up"));
    symlinkSync("real.png", path("site/in.png"));
    symlinkSync(".", path("site/self"));
    tool("mkfifo", path("site/pipe"));
    write("site/a.css", '@import "self/a.css"; a { background: url(../above.png) }');
    const addresses = [
      "../above.png",
      "..%2Fabove.png",
      "%2e%2e/above.png",
      "..\\above.png",
      "/../above.png",
      "../site-2/beside.png",
      path("above.png"),
      `file://${path("above.png")}`,
      "out.png",
      "up/above.png",
      "up",
      "pipe",
      "%00",
      "%",
      "in.png",
    ];
    write("site/page.html", `<link rel=stylesheet href=a.css>${addresses.map((src) => `<img src="${src}">`).join("")}`);
    expect(await namedBy(path("site/page.html"))).toEqual(["a.css", "in.png", "self/a.css"]);
  });

  test("are found whatever text stands before them", () => {
    const property = fc.property(
      fc.string({ unit: "binary" }),
      fc.stringMatching(/^[\w./-]{1,20}$/),
      (text, address) => {
        const html = `<p>${Bun.escapeHTML(text)}<img srcset="${address} 2x"><style>@import "${address}";</style>`;
        expect(referencesIn(html, "html").references).toEqual([{ address }, { address, syntax: "css" }]);
      },
    );
    fc.assert(property, { seed: 14, numRuns: 200 });
  });
});

/** A page that shows `word` only if its style sheet, and the one which that imports, came with it. */
function writeSite({ write }, folder, word) {
  write(`${folder}/page.html`, '<!doctype html><link rel="stylesheet" href="css/main.css"><p>start</p>');
  write(`${folder}/css/main.css`, '@import "word.css";');
  write(`${folder}/css/word.css`, `p::after { content: " ${word}" }`);
}

async function expectPagesWhole(here, { alsoMerged = true } = {}) {
  writeSite(here, "site/one", "first");
  writeSite(here, "site/two", "second");

  const converted = await here.run("convert site/one/page.html --to pdf --json");
  expect(JSON.parse(converted.out).warnings, converted.err).toEqual([]);
  expect(here.words("site/one/page.pdf")).toEqual(["start", "first"]);

  if (!alsoMerged) return;
  await here.run("merge site/one/page.html site/two/page.html -o named.pdf");
  expect(here.words("named.pdf")).toEqual(["start", "first", "start", "second"]);
}

describe("the commands", () => {
  test("print a page with its files", () => expectPagesWhole(place({}), { alsoMerged: IS_THOROUGH }));

  test("print Markdown with its pictures", async () => {
    const here = place({ "img/a.png": "quadrants.png" });
    here.write("a.md", "# Notes\n\n![](img/a.png)\n");
    expect((await here.run("convert a.md --to pdf")).err).toBe("");
    expect(tool("pdfimages", "-list", here.path("a.pdf"))).toMatch(/^\s+1\s+0 image/m);
  });

  test("prefer an asset that is given", async () => {
    const here = place({});
    writeSite(here, "site", "named");
    here.write("theme/css/word.css", 'p::after { content: " given" }');
    await here.run("merge site/page.html --asset theme -o a.pdf");
    expect(here.words("a.pdf")).toEqual(["start", "given"]);
  });

  test("send a page's files to a server, and convert it alone where they are too many", async () => {
    await using service = await startService({ toml: "[tiers.pro]\njob_files_max = 1" });
    const client = async (tier) =>
      place({}, { CONVERTD_API_KEY: (await service.user({ tier })).key }, ["--server", service.url]);
    await expectPagesWhole(await client("max"));

    const limited = await client("pro");
    writeSite(limited, "site", "first");
    const { code, err } = await limited.run("convert site/page.html --to pdf");
    expect([code, limited.words("site/page.pdf")]).toEqual([0, ["start"]]);
    expect(err).toContain("job_files_max");
    // A step that prints nothing sends the page alone, and so stays within the limit.
    expect((await limited.run("pack site/page.html -o a.zip")).code).toBe(0);
  });
});
