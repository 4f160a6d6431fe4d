import { expect, test } from "bun:test";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { selectAll } from "css-select";
import { textContent } from "domutils";
import * as fc from "fast-check";
import { parseDocument } from "htmlparser2";
import { markdownPage } from "../../src/engines/markdown/worker/page";
import { engineRig } from "../support/converter";
import { tempDir } from "../support/folders";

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
  expect(rendered(markdown).values("math", "alttext")).toEqual(formulas);
});

test("math brings its font along, and a formula that cannot be read is shown and warned of", () => {
  expect(rendered("$x$").html.match(/url\((?!"?data:|%23)/)).toBeNull();
  expect(rendered("$x$").html).toContain("data:font/woff2");
  const broken = rendered("$\\nosuch{x}$");
  expect(broken.texts("code")).toEqual(["$\\nosuch{x}$"]);
  expect(broken.warnings).toEqual(["layout_approximate"]);
});

test.each([
  ["\\frac{a+b}{2}", "(a + b)/2"],
  ["\\sqrt{b^2-4ac} \\le \\alpha", "√(b² − 4ac) ≤ α"],
  ["10^{-3} x_{a+b} \\in \\mathbb{R}^n", "10⁻³x_(a+b) ∈ ℝⁿ"],
  ["\\begin{pmatrix}1&2\\\\3&4\\end{pmatrix}", "(1 2; 3 4)"],
])("for LibreOffice, %s is written as text", (formula, text) => {
  expect(rendered(`$${formula}$`, { forOffice: true }).texts("p")).toEqual([text]);
});

test("dividing a formula for wrapping keeps its symbols, and leaves what is nested whole", () => {
  const page = rendered("$$-1 + \\frac{2 + 3}{4} < \\left(5 - 6\\right) = \\sqrt{7 + 8}$$");
  expect(page.texts("math > mrow")).toEqual(["−1", "+2+34", "<(5−6)", "=7+8"]);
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

const rig = await engineRig();
const folder = tempDir("markdown");
const tool = (program, ...args) => execFileSync(program, args, { encoding: "utf8" });
const pagesOf = (pdf) => tool("pdftotext", "-layout", pdf, "-").split("\f").slice(0, -1);

function written(name, content) {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

test("a report has page numbers and repeated table headers, and nothing runs off its pages", async () => {
  const wide = ["|Heading", "|-", "|1,234.50"].map((cell) => cell.repeat(12)).join("\n");
  const long = `|Item|Value|\n|-|-|\n|${"x".repeat(300)}|last|\n${"|a|b|\n".repeat(60)}`;
  const markdown = `# Größe\n\n[On](#größe)\n\n\`\`\`\n${"y".repeat(300)} END\n\`\`\`\n\n${wide}\n\n${long}`;
  const { output, warnings } = await rig.convert(written("report.md", markdown), "pdf");
  const pages = pagesOf(output);
  expect(warnings).toEqual([]);
  expect(pages[0]).toMatch(/END.*(1,234\.50\s+){12}.*last/s);
  for (const [index, page] of pages.entries()) {
    expect(page).toMatch(new RegExp(`Item +Value.*${index + 1} ?/ ?${pages.length}\\s*$`, "s"));
  }
  expect(pages.length).toBeGreaterThan(1);
  expect(tool("pdfinfo", output)).toContain("(A4)");
  expect(tool("pdfinfo", "-dests", output)).toMatch(/"gr.+e"/);
});

test("a long formula wraps and shrinks nothing, and an equation's number stands at the margin", async () => {
  const sum = Array.from({ length: 60 }, (_, index) => 700 + index).join(" + ");
  const markdown = `Start\n\n$$${sum}$$\n\n$${sum}$\n\n$$81 \\\\ 82$$\n\n$$x \\tag{9}$$`;
  const { output, warnings } = await rig.convert(written("math.md", markdown), "pdf");
  const boxes = tool("pdftotext", "-bbox", output, "-");
  function edges(word) {
    const box = new RegExp(`yMin="(.*?)" xMax="(.*?)" yMax="(.*?)">${RegExp.escape(word)}<`).exec(boxes);
    return { top: Number(box[1]), right: Number(box[2]), bottom: Number(box[3]) };
  }
  expect(warnings).toEqual([]);
  expect(pagesOf(output)[0].match(/759/g)).toHaveLength(2);
  // A line of Noto Sans at 10 pt is 13.6 pt high, and the right margin is at 539 pt.
  expect(edges("Start").bottom - edges("Start").top).toBeCloseTo(13.6, 0);
  expect(edges("(9)").right).toBeGreaterThan(530);
  expect(edges("82").top).toBeGreaterThan(edges("81").top + 10);
});

test("a missing picture leaves its description, and no icon", async () => {
  const { output, warnings } = await rig.convert(written("badge.md", "![Build passes](badge.svg)"), "pdf");
  expect(warnings).toEqual(["links_ignored"]);
  expect(pagesOf(output)[0]).toContain("Build passes");
  expect(tool("pdfimages", "-list", output)).not.toContain("image");
});

test("the request's encoding, paper, margin and footer win", async () => {
  const options = { encoding: "windows-1251", paper: "letter", margin: "2in", footer: "Mine" };
  const { output } = await rig.convert(written("old.md", Buffer.from([0xc4, 0xe0])), "pdf", { options });
  expect(pagesOf(output)[0]).toMatch(/^\s*Да\s+Mine\s*$/);
  expect(tool("pdfinfo", output)).toContain("(letter)");
  expect(Number(/xMin="([\d.]+)"[^>]*>Да/.exec(tool("pdftotext", "-bbox", output, "-"))[1])).toBeCloseTo(144, 0);
});

test("a relative picture is taken from the job's assets", async () => {
  const picture = written(
    "a.svg",
    '<svg xmlns="http://www.w3.org/2000/svg" width="90" height="30"><text y="20">Drawn</text></svg>',
  );
  const assets = [{ path: picture, name: "img/a b.svg" }];
  const { output } = await rig.run([written("a.md", "![](<img/a b.svg>)")], [{ op: "convert", to: "pdf" }], { assets });
  expect(pagesOf(output)[0]).toContain("Drawn");
});

test("through LibreOffice, footnotes, alerts and math stay readable", async () => {
  const input = written("notes.md", Buffer.from("Größe[^a] $x^2$\n\n> [!WARNING]\n> Hot\n\n[^a]: Source", "latin1"));
  const options = { encoding: "latin1" };
  const expected = /Größe ?\[1\] x²\s+Warning\s+Hot\s+1\. +Source/;
  expect(readFileSync((await rig.convert(input, "txt", { options })).output, "utf8")).toMatch(expected);
});
