import { expect, test } from "bun:test";
import { selectAll } from "css-select";
import { textContent } from "domutils";
import * as fc from "fast-check";
import { parseDocument } from "htmlparser2";
import { markdownPage } from "../../src/engines/markdown/worker/page";

function rendered(markdown, settings = {}) {
  const warnings = [];
  const html = markdownPage(markdown, { forOffice: false, ...settings }, (code) => warnings.push(code));
  const page = parseDocument(html);
  return {
    html,
    warnings,
    texts: (selector) => selectAll(selector, page).map((element) => textContent(element).trim()),
    values: (selector, name) => selectAll(selector, page).map(({ attribs }) => attribs[name]),
  };
}

test.each([
  ["$a_1 * b_2 * c$ and $x$.", ["a_1 * b_2 * c", "x"]],
  ["$2x + 1$, $`a b`$ and 其中$n$是", ["2x + 1", "a b", "n"]],
  ["So:\n$$\na\n+ b\n=\nc\n$$\n\n```math\nx^2\n```\n> $$y$$", ["\na\n+ b\n=\nc\n", "x^2\n", "y"]],
  ["$5 and $6, $5-$6, $5/$6", []],
  ["5$ or 6$", []],
  ["$5 here, or 7 in US$.", []],
  ["$HOME/$USER, \\$a\\$, `$a$`, $5 in `x$`", []],
  ["It costs $5, and $n$ is small", ["n"]],
])("the formulas of %j", (markdown, formulas) => {
  expect(rendered(markdown).values(".katex-html", "aria-label")).toEqual(formulas);
});

test("math brings its fonts along, and a formula that cannot be read is shown and warned of", () => {
  expect(rendered("$x$").html.match(/url\((?!data:)/)).toBeNull();
  expect(rendered("$x$").html).toContain("data:font/woff2");
  const broken = rendered("$\\nosuch{x}$");
  expect(broken.texts("code")).toEqual(["$\\nosuch{x}$"]);
  expect(broken.warnings).toEqual(["layout_approximate"]);
});

test.each([
  ["\\frac{a+b}{2}", "(a + b)/2"],
  ["\\sqrt{b^2-4ac} \\le \\alpha", "√(b2 − 4ac) ≤ α"],
  ["\\begin{pmatrix}1&2\\\\3&4\\end{pmatrix}", "(1 2; 3 4)"],
])("for LibreOffice, %s is written as text", (formula, text) => {
  expect(rendered(`$${formula}$`, { forOffice: true }).texts("p")).toEqual([text]);
});

test("links reach headings by GitHub's anchors, and only web addresses are linked unasked", () => {
  const page = rendered("# Größe & `x`\n## A\n## A\n[1](#größe--x) [2](#A-1) [3](b.md) README.md www.example.com");
  expect(page.values("h1, h2", "id")).toEqual(["größe--x", "a", "a-1"]);
  expect(page.values("a", "href")).toEqual(["#größe--x", "#a-1", undefined, "http://www.example.com"]);
});

test("footnotes are numbered as they are cited", () => {
  const page = rendered("A[^z] b[^a] c[^z] d[^none]\n\n[^a]: Second\n[^z]: First\n\n    More");
  expect(page.texts("body > p")).toEqual(["A[1] b[2] c[1] d[^none]"]);
  expect(page.texts(".footnotes li")).toEqual(["First\nMore", "Second"]);
});

test("alerts, tasks, struck text, code and pictures", () => {
  const page = rendered("> [!TIP]\n> Go\n\n- [x] a\n- [ ] ~b~ ~5 to ~6\n\n```js\nconst a\n```\n![](img/a.png)");
  expect(page.texts(".alert.tip p")).toEqual(["Tip", "Go"]);
  expect(page.texts(".task")).toEqual(["☑ a", "☐ b ~5 to ~6"]);
  expect(page.texts(".hljs-keyword")).toEqual(["const"]);
  expect(page.values("img", "src")).toEqual(["img/a.png"]);
});

test("raw HTML is kept, but nothing in it runs or swallows the text", () => {
  const page = rendered(
    '<script>run()</script>\n\n<details onclick="run()"><summary>S</summary>\n\nA <title> or <style> <kbd>tag</kbd>\n\n</details>',
  );
  expect(page.html).not.toContain("run()");
  expect(page.texts("details[open] p")).toEqual(["A <title> or <style> tag"]);
});

test("text that is nested too deeply to be read is warned of", () => {
  expect(rendered(`${">".repeat(300)} deep`).warnings).toEqual(["content_missing"]);
});

test("whatever marks surround them, no word is lost and no script appears", () => {
  const marks = fc.constantFrom(
    ...[
      "$",
      "$$",
      "\n",
      "\n\n",
      "# ",
      "- ",
      "- [x] ",
      "> ",
      "> [!NOTE]\n",
      "*",
      "~",
      "`",
      "\n```\n",
      "\\",
      "{",
      "שלום",
    ],
    ...["x <script>", "x <title>", "[^1]", "\n\n[^1]: ", "    "],
  );
  fc.assert(
    fc.property(fc.array(fc.array(marks, { maxLength: 3 }), { maxLength: 12 }), fc.boolean(), (gaps, forOffice) => {
      // Numbers read the same in a formula. A note is cited first and defined once, so that it is printed.
      const words = gaps.map((_, index) => String(7000 + index));
      let notes = 0;
      const text = gaps.map((gap, index) => `${gap.join("")} ${words[index]} `).join("");
      const markdown = text.replaceAll("[^1]: ", () => `[^n${notes++}]: `);
      const citations = Array.from({ length: notes }, (_, index) => `[^n${index}]`).join(" ");
      const page = rendered(`Start ${citations}\n\n${markdown}`, { forOffice });
      for (const word of words) expect(page.texts("body")[0]).toContain(word);
      expect(page.texts("script")).toEqual([]);
    }),
    { seed: 14, numRuns: 300 },
  );
});
