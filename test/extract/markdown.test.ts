import { expect, test } from "bun:test";
import { decodeHTML } from "entities";
import * as fc from "fast-check";
import MarkdownIt from "markdown-it";
import { readRoughMarkdown } from "../../src/engines/extract/worker/pdf-structure";
import { writeMarkdown } from "../../src/engines/extract/worker/write-markdown";

const parser = new MarkdownIt({ html: true });
const rendered = (blocks) => parser.render(writeMarkdown(blocks, () => undefined));

const PIECES = [..."*_`~[]()<>#-+=|\\&!:.^$ \n\ta1é語", "<b>", "&amp;", "amp;", "1. ", "---", "    ", "[x]: y", "```"];
const text = fc.array(fc.constantFrom(...PIECES), { maxLength: 6 }).map((pieces) => pieces.join(""));
const rarely = fc.constantFrom(false, false, true);
const run = fc.record({ kind: fc.constant("text"), text, bold: rarely, italic: rarely, strike: rarely, code: rarely });
const link = fc.record({
  kind: fc.constant("link"),
  address: fc.constant("https://example.org/a_(b) c"),
  content: fc.array(run, { maxLength: 2 }),
});

const PLACES = {
  paragraph: { tags: [], of: (content) => ({ kind: "paragraph", content }) },
  heading: { tags: ["h2"], of: (content) => ({ kind: "heading", level: 2, content }) },
  item: {
    tags: ["ul", "li"],
    of: (content) => ({ kind: "list", items: [{ blocks: [{ kind: "paragraph", content }] }] }),
  },
  cell: {
    tags: ["table", "thead", "tr", "th"],
    of: (content) => ({ kind: "table", rows: [[[{ kind: "paragraph", content }]]] }),
  },
};

test.each(Object.keys(PLACES))("any text in any %s is shown as it is, and adds no markup", (place) => {
  const { tags, of } = PLACES[place];
  const textOf = (inlines) => inlines.map((inline) => inline.text ?? textOf(inline.content)).join("");
  const property = fc.property(fc.array(fc.oneof(run, run, link), { maxLength: 4 }), (content) => {
    const html = rendered([of(content)]);
    const shown = decodeHTML(html.replace(/<[^>]*>/g, ""));
    expect(shown.replace(/\s/g, "")).toBe(textOf(content).replace(/\s/g, ""));
    const used = [...html.matchAll(/<(\w+)/g)]
      .map(([, name]) => name)
      .filter((name) => !/^(p|br|a|em|strong|s|code)$/.test(name));
    if (shown.trim()) expect(used).toEqual(tags);
  });
  fc.assert(property, { seed: 16, numRuns: Number(process.env.RUNS ?? 500) });
});

test("a link that would run a script or open a local file keeps only its text", () => {
  const content = ["javascript:alert(1)", " JAVA\tscript:x", "file:///etc/passwd", "data:text/html,x"].map(
    (address) => ({
      kind: "link",
      address,
      content: [{ kind: "text", text: "go " }],
    }),
  );
  expect(writeMarkdown([{ kind: "paragraph", content }], () => undefined)).toBe("go go go go\n");
});

test("two numbered lists in a row keep their own numbers", () => {
  const list = (start) => ({
    kind: "list",
    start,
    items: [{ blocks: [{ kind: "paragraph", content: [{ kind: "text", text: "x" }] }] }],
  });
  expect(rendered([list(4), list(9)]).match(/<ol[^>]*>/g)).toEqual(['<ol start="4">', '<ol start="9">']);
});

test("the library's Markdown for a PDF can be any text", () => {
  const lines = fc.array(fc.oneof(text, fc.constantFrom("|a|b|", "|---|---|", "```", "    - x")), { maxLength: 8 });
  const property = fc.property(lines, fc.boolean(), (each, isLiteral) => {
    expect(rendered(readRoughMarkdown(each.join("\n"), () => isLiteral))).not.toContain("<b>");
  });
  fc.assert(property, { seed: 16, numRuns: 300 });
});
