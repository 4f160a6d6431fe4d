import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { withoutOutsideLinks } from "../../src/engines/libreoffice/worker/links";
import { readChosenSheets } from "../../src/engines/tables/worker/read-ods";
import { editXml, isWholeXml } from "../../src/readers/xml";
import { tempDir } from "../support/folders";

const SEEDED = { seed: 12, numRuns: 200 };
const text = fc.string({ unit: fc.constantFrom(..."a1é東😀 <>&\"'/="), maxLength: 8 });
const whole = (xml) => isWholeXml([Buffer.from(xml)]);

test("XML is whole only up to its last character, however it is cut into chunks", async () => {
  const xml = Buffer.from(`<?xml version="1.0"?><a b="/>" c='"'><!-- <x> --><d/><é>&amp;&#9;<![CDATA[<&]]></é ></a>`);
  for (let length = 0; length < xml.length; length++) {
    expect(await isWholeXml([xml.subarray(0, length)])).toBe(false);
    expect(await isWholeXml([xml.subarray(0, length), xml.subarray(length)])).toBe(true);
  }
});

test.each(["<a><b></a></b>", "<a>1 < 2</a>", "<a>R & D</a>", "<a/></a>"])("%s is broken", async (xml) => {
  expect(await whole(xml)).toBe(false);
});

test.each([
  "<a>\x01&#1;&nbsp;]]></a>",
  '<a b="1" b="2"c="3"/>\0\0',
  '\n<?xml version="1.0"?><a/>',
  '\ufeff<?xml version="1.0" encoding="UTF-8" standalone="true"?><a/>',
  '<?xml version="2"?><a><!-- -- --></a>',
])("%j has every element in its place", async (xml) => {
  expect(await whole(xml)).toBe(true);
});

test("a part may be UTF-16", async () => {
  expect(await isWholeXml([Buffer.from("\ufeff<a>東</a>", "utf16le")])).toBe(true);
});

test("an edit changes the chosen values and no other character", () => {
  const item = fc.record({ value: text, quote: fc.constantFrom('"', "'"), gap: fc.constantFrom("", " ", "\r\n") });
  const written = (items, change) =>
    items.map(({ value, quote, gap }) => {
      const kept = Bun.escapeHTML(value);
      const attributes = `keep="${kept}" who${gap}=${gap}${quote}${change(kept)}${quote}`;
      return `<p ${attributes}${gap}>${kept}<who${gap}>${change(kept)}</who${gap}><who/><!-- <who>x</who> --></p>`;
    });
  const bracketed = (value) => `[${value}]`;
  const property = fc.property(fc.array(item), (items) => {
    const edited = editXml(`<r>${written(items, String).join("")}</r>`, {
      attribute: (_, name, value) => (name === "who" ? bracketed(value) : undefined),
      text: ({ name }, value) => (name === "who" ? bracketed(value) : undefined),
    });
    expect(edited).toBe(`<r>${written(items, bracketed).join("")}</r>`);
  });
  fc.assert(property, SEEDED);
});

test("only pictures that lie outside the package lose their links", () => {
  const unlinked = (xml) => withoutOutsideLinks(Buffer.from(xml)).toString();
  for (const url of ["file:///a.png", "/a.png", "../a.png", "&#47;a.png", "%2e%2e/a.png", "&place;"]) {
    expect(unlinked(`<d:image n="é>" x:href = '${url}'/>`)).toBe(`<d:image n="é>" x:href = ''/>`);
  }
  const kept = '<r><d:image x:href="Pictures/a&amp;b.png"/><t:a x:href="../b.odt"/></r>';
  expect(unlinked(kept)).toBe(kept);
});

test("the chosen sheet of a flat ODS reads back as it was written", async () => {
  const path = `${tempDir("fods")}/table.fods`;
  const cell = fc.record({ value: text, repeats: fc.integer({ min: 1, max: 3 }) });
  const sheets = fc.array(fc.array(fc.array(cell, { maxLength: 4 }), { maxLength: 4 }), { minLength: 1, maxLength: 3 });
  const cellXml = ({ value, repeats }) =>
    `<table:table-cell table:number-columns-repeated="${repeats}">
      <office:annotation><text:p>A note</text:p></office:annotation>
      <text:p>${Bun.escapeHTML(value).replaceAll("  ", '<text:s text:c="2"/>')}</text:p></table:table-cell>`;
  const rowXml = (row) => `<table:table-row>${row.map(cellXml).join("")}</table:table-row>`;
  const trimmed = (list) => list.slice(0, list.findLastIndex(({ length }) => length > 0) + 1);

  const property = fc.asyncProperty(sheets, fc.nat(), async (all, pick) => {
    const chosen = pick % all.length;
    const tables = all.map((rows) => `<table:table>${rows.map(rowXml).join("")}</table:table>`);
    const choice = `<meta:user-defined meta:name="convertd-chosen-sheet">${chosen}</meta:user-defined>`;
    await Bun.write(path, `<office:document>${choice}${tables.join("")}</office:document>`);
    const read = [];
    await readChosenSheets(path, { includeHidden: false, asShown: false }, async (_, rows) => {
      for (const { cells, repeats } of rows) read.push(...Array(repeats).fill(cells.map((cell) => cell?.value ?? "")));
    });
    const expanded = all[chosen].map((row) => trimmed(row.flatMap(({ value, repeats }) => Array(repeats).fill(value))));
    expect(read).toEqual(trimmed(expanded));
  });
  await fc.assert(property, SEEDED);
});
